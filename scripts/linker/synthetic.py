"""Episodes about invented people, companies and other names, in real and in templated sentences."""

import random
import string
from collections import defaultdict

from scripts.linker.corpora import Text, read_json_lines
from scripts.linker.episodes import Episode, add_chance_matches
from scripts.linker.lists import ListWriter, make_id, make_invented_thing, misspell
from scripts.linker.things import WORDING, is_drawn, sample_item, sample_kind, split_items
from spacy_globalner.pipeline.linking.context import get_words
from spacy_globalner.pipeline.linking.vocabulary import compute_mean_vector
from spacy_globalner.sources.analysis.variants import strip_legal_suffix, strip_qualifier
from spacy_globalner.sources.analysis.words import FUNCTION_WORDS, is_common_word, is_ordinary_word

# Marks the position of a mention in a template.
SLOT = "\0"
ABBREVIATIONS = dict(item.split("=") for item in split_items(WORDING["abbreviations"]))


def join_words(words):
    text = " ".join(words)
    for mark in (",", ".", "'s", "n't", ")", "?", "!", ":", ";"):
        text = text.replace(f" {mark}", mark)
    return text.replace("( ", "(").replace(" - ", "-")


def fill_slots(template, mentions):
    """Make a Text from `template` and a (prefix, text, suffix, id) for each of its slots."""
    parts, links = template.split(SLOT), []
    text = parts[0]
    for (prefix, written, suffix, target), rest in zip(mentions, parts[1:], strict=True):
        text += prefix
        links += [(len(text), len(text) + len(written), target)] if target else []
        text += written + suffix + rest
    return Text(text, links)


class SentencePool:
    """Real sentences with one entity cut out, by its model-labelled label."""

    def __init__(self, assets):
        self.sentences, self.paragraphs = defaultdict(list), []
        for record in read_json_lines(assets / "trf-predictions/predictions.jsonl.xz"):
            words, spans = record["words"], record["predicted"]
            if record["source"].startswith("wikinews"):
                self.paragraphs.append((words, spans))
            if len(words) < 32 and not (record["source"].startswith("fewnerd") and is_drawn(0.6)):
                gold = [
                    span[:3] for span in record["gold"] if span[2] in ("PRODUCT", "WORK_OF_ART")
                ]
                for start, end, label in {*map(tuple, spans + gold)}:
                    start += words[start].lower() == "the" and end - start > 1
                    template = join_words([*words[:start], SLOT, *words[end:]])
                    self.sentences[label].append((template, join_words(words[start:end])))
        for rows in self.sentences.values():
            rows.sort()

    def sample_template(self, label, key="neutral_sentences", real_rate=0.5):
        if label in self.sentences and is_drawn(real_rate):
            return random.choice(self.sentences[label])[0]
        return sample_item(key).replace("{}", SLOT)


def make_episode(catalogue, pool, add_case, label, text_count=25):
    """Call `add_case(writer, pool)` for each text. It adds rows, and returns the Text."""
    weights = [6, 4, 2, 1.5 if label == "ORG" else 0.5]
    writer = ListWriter(catalogue, random.choices([0, 100, 500, 3000], weights)[0])
    texts = [add_case(writer, pool) for _ in range(random.choice([2, text_count, text_count]))]
    for text in texts:
        words = [word for word in text.text.split() if word.isalpha() and word.islower()]
        add_chance_matches(writer, words, is_drawn(0.2), [text.text[s:e] for s, e, _ in text.links])
    texts = [_lower_case(text) if is_drawn(0.1) else text for text in texts]
    return Episode(texts, writer.fill(label))


def add_person(writer, pool):
    catalogue = writer.catalogue
    model = catalogue.sample_thing("PERSON")
    given, surname = catalogue.sample_person_name().split()
    middle = random.choice(catalogue.given_names)
    kind = model.kind if is_drawn(0.4) else sample_kind("person")
    name = f"{given} {middle} {surname}" if (has_middle := is_drawn(0.3)) else f"{given} {surname}"
    person = make_invented_thing(name, "PERSON", kind, country=model.country)
    forms = {
        f"{given} {surname}": 60,
        misspell(f"{given} {surname}"): 14,
        f"{given[0]}. {surname}": 4,
    }
    forms |= {f"{given} {middle[0]}. {surname}": 14 if has_middle else 3, name: 8}
    forms |= {f"{surname} {given}": 2, surname: 3, given: 1}
    written = random.choices(list(forms), list(forms.values()))[0]
    prefix = suffix = ""
    if has_role := is_drawn(0.55):
        role = _sample_related_kind(kind) if is_drawn(0.3) else kind
        role = sample_kind("person") if is_drawn(0.06) else role
        place = catalogue.sample_thing("GPE").name
        phrase = sample_item("role_phrases").format(role=role, place=place, name=SLOT)
        prefix, suffix = phrase.replace(" a a", " an a").split(SLOT)
    if is_listed := is_drawn(0.62):
        writer.add(person, is_verbatim=written.count(" ") > 1 and not writer.is_inverted)
    if is_drawn(0.7 if has_role and not is_listed else 0.3 if has_role else 0.05):
        for _ in range(random.choice([1, 1, 1, 3, 12] if is_listed else [1])):
            if writer.description_style in ("kind", "lead", "columns") or (
                is_listed and is_drawn(0.1)
            ):
                writer.add(person._replace(id=make_id(), kind=sample_kind("person")))
    for _ in range(random.choice([0, 1, 2])):
        other_given, other_surname = catalogue.sample_person_name().split()
        names = [
            f"{other_given} {surname}",
            f"{given} {other_surname}",
            f"{other_given} {middle} {surname}",
        ]
        if written.count(" ") > 1:
            names += [f"{given} {other_given} {surname}"] * 3
        writer.add(
            catalogue.sample_thing("PERSON")._replace(id=make_id(), name=random.choice(names))
        )
    template = pool.sample_template("PERSON", "person_sentences", 0.3 if has_role else 0.7)
    return fill_slots(template, [(prefix, written, suffix, is_listed and person.id)])


def add_company(writer, pool):
    catalogue = writer.catalogue
    company = max(random.choices(catalogue.companies, k=4), key=lambda thing: thing.popularity)
    core = strip_legal_suffix(company.name)
    if is_invented := is_drawn(0.4):
        core = random.choice(
            [
                catalogue.invent_word(),
                random.choice(catalogue.surnames),
                sample_item("plain_words").title(),
            ]
        )
        name = " ".join(
            [
                core,
                *(sample_item("company_words") for _ in range(random.choice([0, 0, 1, 1, 1, 2]))),
            ]
        )
        company = make_invented_thing(name, "ORG", sample_kind("company"), is_company=True)
    ticker = core[0].upper() + "".join(
        random.choices(string.ascii_uppercase, k=random.randint(2, 3))
    )
    has_ticker = writer.has_aliases or writer.has_share_classes
    if len(initials := "".join(word[0] for word in core.split())) > 2 and initials.isupper():
        ticker = initials
    company = company._replace(aliases=(ticker,) * has_ticker)
    if is_listed := is_drawn(0.67):
        writer.add(company)
    title = (
        writer.entries[company.id].title
        if is_listed
        else f"{company.name} {sample_item('legal_forms')}"
    )
    legal_name = title.split(" - ")[0].replace(" ,", ",")
    legal_name = legal_name.title() if legal_name.isupper() else legal_name
    abbreviated = " ".join(ABBREVIATIONS.get(word, word) for word in legal_name.split())
    forms = {company.name: 40, core: 30, legal_name: 8, abbreviated: 10, misspell(company.name): 4}
    first_word = core.split()[0]
    if (
        is_invented
        or company.id in catalogue.list_senses(first_word)
        or not is_ordinary_word(first_word.lower())
    ):
        forms[first_word] = 90
    written, key = random.choices(list(forms), list(forms.values()))[0], "company_sentences"
    if has_ticker and is_drawn(0.25):
        written, key = ticker, random.choice(["ticker_sentences"] * 3 + ["company_sentences"])
    elif has_ticker and is_drawn(0.15):
        written, key = (
            random.choice([sample_item("common_acronyms"), sample_item("plain_words").upper()]),
            "acronym_sentences",
        )
        writer.add(random.choice(catalogue.companies)._replace(id=make_id(), aliases=(written,)))
        is_listed = False
    elif is_invented and is_drawn(0.12):
        # Another legal form is another company.
        own_form, other_form = random.sample(split_items(WORDING["distinct_legal_forms"]), 2)
        written = f"{company.name} {own_form}"
        writer.add(
            company._replace(id=make_id(), name=f"{company.name} {other_form}"), is_verbatim=True
        )
        if is_listed:
            writer.add(company._replace(name=written), is_verbatim=True)
    if is_listed and writer.has_share_classes and is_drawn(0.3):
        name = f"{legal_name} {sample_item('other_securities')}"
        writer.add(company._replace(id=make_id(), name=name, aliases=()), is_verbatim=True)
    if is_drawn(0.3 if is_listed else 0.15):
        writer.add_longer_name(core, "ORG")
    writer.add_similar_things(company.name, random.choice([0, 2]), {company.id})
    template = pool.sample_template("ORG", key, 0.4 * (key == "company_sentences"))
    return fill_slots(template, [("", written, "", is_listed and company.id)])


def add_new_name(writer, pool):
    """List a name that looks like another type, or like no name, as only its row explains it."""
    catalogue = writer.catalogue
    model = catalogue.sample_thing(
        random.choice(["PERSON", "ORG", "GPE", "PRODUCT", "WORK_OF_ART", ""])
    )
    words = [sample_item("plain_words").title() for _ in range(2)]
    names = [
        " ".join(words),
        " ".join(words),
        catalogue.invent_word(),
        catalogue.sample_person_name(),
    ]
    name = random.choice(
        [*names, f"{catalogue.invent_word()} {words[0]}", words[0], "".join(words).title()]
    )
    thing = model._replace(id=make_id(), name=name) if model.label else model
    writer.add(thing, is_verbatim=is_drawn(0.8) and bool(model.label))
    is_ordinary = thing.name == words[0]
    written = thing.name.lower() if is_drawn(0.03 if is_ordinary else 0.3) else thing.name
    written = misspell(written) if is_drawn(0.04) else written + "s" * is_drawn(0.03)
    key = "product_sentences" if thing.label == "PRODUCT" and is_drawn(0.5) else "neutral_sentences"
    return fill_slots(pool.sample_template(thing.label, key, 0.3), [("", written, "", thing.id)])


def add_namesake(writer, pool):
    """Give the entity of a real sentence its own row, or a row about another type of thing."""
    label = random.choice(["PERSON", "ORG", "GPE", "GPE", "PRODUCT", "WORK_OF_ART", "NORP"])
    template, written = random.choice(pool.sentences[label])
    other = writer.catalogue.sample_thing()._replace(
        id=make_id(), name=written.title() if written.islower() else written
    )
    if label != "PRODUCT" and is_drawn(0.25) and " " not in written:
        writer.add_company_named(other.name)
    elif other.label and other.label != label and writer.has_descriptions:
        writer.add(other, is_verbatim=is_drawn(0.6))
    else:
        writer.add_longer_name(other.name, "PERSON" if label != "PERSON" else "ORG")
    return fill_slots(template, [("", written, "", "")])


def add_sibling(writer, pool):
    """List a row that shares most words with an organization, or that a short name is part of."""
    catalogue, chance = writer.catalogue, random.random()
    if chance < 0.3:
        label = random.choice(["GPE", "GPE", "NORP", "ORG"])
        template, written = random.choice(pool.sentences[label])
        if " " not in written and (label != "ORG" or written.isupper()):
            given, surname = catalogue.sample_person_name().split()
            name = random.choice([f"{given} {written.title()}", f"{written.title()} {surname}"])
            writer.add(catalogue.sample_thing("PERSON")._replace(id=make_id(), name=name))
        return fill_slots(template, [("", written, "", "")])
    while (
        len(words := (thing := catalogue.sample_thing("ORG")).name.split()) < 3 or thing.is_company
    ):
        pass
    template = pool.sample_template("ORG", "company_sentences", 0.7)
    if chance < 0.45:
        noun = sample_item("institution_nouns")
        name = random.choice(
            [f"{noun} of {words[-1]}", f"{words[0]} {noun}", f"{noun} for {words[0]} {words[-1]}"]
        )
        writer.add(thing._replace(id=make_id(), name=name))
        return fill_slots(template.replace(f"the {SLOT}", SLOT), [("the ", noun, "", "")])
    index = random.choice(
        [i for i, word in enumerate(words) if word.lower() not in FUNCTION_WORDS] or [0]
    )
    similar = [word for word in catalogue.common_words if word[:2] == words[index][:2].lower()]
    word = random.choice(similar if similar and is_drawn(0.4) else catalogue.common_words)
    sibling = " ".join([*words[:index], word.title(), *words[index + 1 :]])
    names = random.sample([thing.name, sibling], 2)
    thing = thing._replace(id=make_id(), name=names[0])
    if is_listed := is_drawn(0.35):
        writer.add(thing)
    if sibling != " ".join(words):
        writer.add(thing._replace(id=make_id(), name=names[1]))
    return fill_slots(template, [("", names[0], "", is_listed and thing.id)])


def add_near_name(writer, pool):
    """Abbreviate a listed company's words, or mention a real product with or without a tier."""
    catalogue = writer.catalogue
    if is_drawn(0.4):
        word = random.choice([word for word in ABBREVIATIONS if len(word) > 7])
        stem = random.choice([catalogue.invent_word(), random.choice(catalogue.surnames)])
        words = [stem, word, *random.sample(["Company", "Corporation", "Limited", ""], 1)]
        name, written = " ".join(words), " ".join(ABBREVIATIONS.get(w, w) for w in words)
        thing = make_invented_thing(name.strip(), "ORG", sample_kind("company"))
        writer.add(thing, is_verbatim=True)
        template = pool.sample_template("ORG", "company_sentences", 0.5)
        return fill_slots(template, [("", written.strip(), "", thing.id)])
    thing = max(random.choices(catalogue.by_label["PRODUCT"], k=12), key=lambda t: t.popularity)
    writer.add(thing._replace(id=f"#{thing.id}"), is_verbatim=True)
    tier = f" {sample_item('tiers')}" * is_drawn(0.55)
    template = pool.sample_template("PRODUCT", "product_sentences", 0.2)
    text = fill_slots(template, [("", thing.name + tier, "", "" if tier else f"#{thing.id}")])
    return _lower_case(text) if is_drawn(0.5) else text


def generate_government_texts(catalogue):
    """Let each ambiguous name of a capital or a country stand for its government."""
    for title in catalogue.list_government_titles():
        name = strip_qualifier(title) or title
        if len(senses := catalogue.list_senses(name)) > 1 and title in senses[:4]:
            for _ in range(2 if title == senses[0] else 8):
                template = sample_item("government_sentences").replace("{}", SLOT)
                yield fill_slots(template, [("", name, "", title)])


def add_ordinary_words(writer, pool):
    """Name a row like ordinary words of a real sentence, which the tagger then may mistake."""
    text, phrases = _sample_ordinary_phrases(pool, random.choice([1, 1, 1, 2]))
    weights = [min(len(phrase), 7) for phrase in phrases]
    for phrase in random.choices(phrases, weights, k=2) if phrases else ():
        label = random.choice(["ORG", "PRODUCT", "WORK_OF_ART", "GPE", "PERSON"])
        if is_drawn(0.25):
            writer.add_company_named(phrase.title())
        elif writer.has_descriptions:
            other = writer.catalogue.sample_thing(label)
            writer.add(other._replace(id=f"#{phrase}", name=phrase.title()), is_verbatim=True)
    return text


def add_other_sense(writer, pool):
    """List a real thing that words of a real sentence can name, though they don't there."""
    while True:
        if is_drawn(0.6):
            label, (text, phrases) = "", _sample_ordinary_phrases(pool, random.choice([1, 1, 2]))
        else:
            label = random.choice(["PERSON", "PERSON", "GPE"])
            template, written = random.choice(pool.sentences[label])
            text, phrases = fill_slots(template, [("", written, "", "")]), [written]
        things = [
            thing
            for phrase in phrases
            for thing in writer.catalogue.list_namesakes(phrase.title())
            if thing.label and thing.label != label
            if thing.is_company or (writer.has_descriptions and thing.label not in ("LOC", "FAC"))
        ]
        if things:
            weights = [(0.05 + t.popularity) ** 3 * (1 + 4 * t.is_company) for t in things]
            for thing in random.choices(things, weights, k=2):
                writer.add(thing._replace(id=f"#{thing.id}"))
            return text


def _sample_ordinary_phrases(pool, size):
    """Return a real sentence with no links, and its runs of `size` ordinary words."""
    template, written = random.choice(pool.sentences[random.choice(["DATE", "CARDINAL", "GPE"])])
    words = template.replace(",", " ,").replace(".", " .").split()
    words[0] = words[0].lower() if is_common_word(words[0].lower()) else words[0]
    phrases = [
        " ".join(phrase)
        for phrase in (words[i : i + size] for i in range(len(words)))
        if all(word.isalpha() and word.islower() for word in phrase)
        if not FUNCTION_WORDS.issuperset(phrase)
    ]
    return fill_slots(template, [("", written, "", "")]), phrases


def make_known_name_text(catalogue, pool):
    """Name something well known as a post would: by a surname or a redirect, or in lower case."""
    while True:
        thing = catalogue.sample_thing(random.choice(["PERSON", "PERSON", "ORG", "GPE", "PRODUCT"]))
        if thing.popularity > 0.55:
            short_names = [thing.name.split()[-1]] * 3 if thing.label == "PERSON" else [thing.name]
            written = random.choice([*short_names, *catalogue.list_redirects(thing)[:2]])
            if thing.id in catalogue.list_senses(written)[:1]:
                template = pool.sample_template(thing.label, real_rate=0.8)
                text = fill_slots(template, [("", written, "", thing.id)])
                return _lower_case(text) if is_drawn(0.25) else text


def make_unknown_person_text(catalogue, pool):
    """Name a private person, whom no article is about."""
    given, surname = catalogue.sample_person_name().split()
    written = random.choice([given, given, f"{given} {surname}"])
    template = pool.sample_template("PERSON", "person_sentences", 0.3)
    return fill_slots(template, [("", written, "", "#none")])


def _sample_related_kind(kind):
    vector = compute_mean_vector(get_words(kind))
    others = [sample_kind("person") for _ in range(60)]
    return max(others, key=lambda other: compute_mean_vector(get_words(other)) @ vector)


def _lower_case(text):
    lowered = text.text.lower()
    return text._replace(text=lowered) if len(lowered) == len(text.text) else text
