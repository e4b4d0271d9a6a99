"""Texts about invented product families, whose siblings differ by a number or a word."""

import random
import re
import string

from scripts.linker.lists import make_invented_thing
from scripts.linker.synthetic import fill_slots
from scripts.linker.things import is_drawn, sample_item, sample_kind

IDENTIFYING_PARTS = ("line", "code", "tier")


def add_product(writer, pool):
    """Add some of a family's products to the list, and mention one, listed or not."""
    brand = random.choice(
        [random.choice(writer.catalogue.companies).name.split()[0], sample_item("brands")]
    )
    has_line = is_drawn(0.7)
    product = {
        "brand": brand,
        "line": _sample_line(writer.catalogue) * has_line,
        "code": _sample_code(is_long=not has_line or is_drawn(0.2))
        * (not has_line or is_drawn(0.8)),
        "tier": sample_item("tiers") * is_drawn(0.4),
        "size": sample_item("sizes") * is_drawn(0.3),
    }
    kind = sample_kind("product")
    tail = random.choice(
        [f" {kind.title()}", f" - {sample_item('colours')}", f" {kind}, {sample_item('colours')}"]
    )
    tail *= is_drawn(0.35)
    has_brand = is_drawn(0.85)
    siblings = [
        _make_sibling(product, writer.catalogue) for _ in range(random.choice([0, 1, 1, 2, 4]))
    ]
    if product["tier"] and is_drawn(0.5):
        siblings.append(product | {"tier": ""})
    is_listed = is_drawn(0.65) or not siblings
    thing = make_invented_thing("", "PRODUCT", kind)
    for parts in [*filter(product.__ne__, siblings), *[product] * is_listed]:
        name = " ".join(filter(None, list(parts.values())[not has_brand :])) + tail
        thing_id = thing.id if parts is product else f"#{name}"
        writer.add(thing._replace(id=thing_id, name=writer.change_case(name)), is_verbatim=True)
    if is_drawn(0.12):
        template = pool.sample_template("ORG", "company_sentences", 0.3)
        return fill_slots(template, [("", brand, "", "")])
    written, suffix = _write_mention(product, kind)
    if is_drawn(0.07) and product["code"]:
        # The line alone names no model.
        written, is_listed = f"{brand} {product['line'] or kind}", False
    template = pool.sample_template("PRODUCT", "product_sentences", 0.35)
    return fill_slots(template, [("", written, suffix, is_listed and thing.id)])


def _write_mention(product, kind):
    """Return the product as people write it, and the words that follow it."""
    brand, line, code, tier, size = product.values()
    has_letters = bool(re.search("[A-Z]", code))
    if is_drawn(0.45) and (ending := re.search(r"(?<=[-\d])[A-Z]+\d+$|(?<=-)\w*\d\w*$", code)):
        code = ending[0]
    elif is_drawn(0.25):
        code = code.replace("-", random.choice(["", " "]))
    if has_letters and len(code) > 2 and is_drawn(0.35):
        line = ""
    elif " " in line and (code or tier) and is_drawn(0.4):
        line = random.choice(line.split())
    parts = [
        brand * is_drawn(0.45),
        line,
        *(random.sample([code, tier], 2) if is_drawn(0.12) else [code, tier]),
    ]
    written, suffix = " ".join(filter(None, parts)), ""
    if size and is_drawn(0.65):
        written, suffix = random.choice(
            [(f"{size} {written}", ""), (f"{written} {size}", ""), (written, f" in {size}")]
        )
    if is_drawn(0.15):
        written += f" {random.choice([kind, sample_item('colours')])}"
    written += "s" * (is_drawn(0.08) and not size)
    return (written.lower() if is_drawn(0.45) else written), suffix


def _make_sibling(product, catalogue):
    part = random.choice(
        [part for part in (*IDENTIFYING_PARTS, "code", "size") if product[part] or part == "tier"]
    )
    value = product[part]
    if part == "line":
        value = " ".join([*value.split()[:-1], _sample_line(catalogue).split()[0]])
    elif part == "code":
        index = random.choice(
            [i for i, c in enumerate(value) if c.isdigit() or (c.isalpha() and is_drawn(0.4))]
        )
        alphabet = "123456789" if value[index].isdigit() else string.ascii_uppercase
        value = value[:index] + random.choice(alphabet) + value[index + 1 :]
    elif part == "tier":
        value = random.choice([sample_item("tiers"), f"{value} {sample_item('tiers')}".strip(), ""])
    else:
        value = re.sub(r"\d+", lambda match: str(int(match[0]) * random.choice([2, 4])), value)
    return product | {part: value}


def _sample_line(catalogue):
    words = [
        random.choice([sample_item("plain_words").title(), catalogue.invent_word()])
        for _ in range(2)
    ]
    return random.choice([words[0], words[0], " ".join(words), "".join(words)])


def _sample_code(is_long):
    pattern = sample_item("long_codes" if is_long else "short_codes")
    alphabets = {"A": string.ascii_uppercase, "9": "123456789"}
    return "".join(random.choice(alphabets.get(character, character)) for character in pattern)
