"""Synthetic sentences with currency prefixes and lower-case products, which the corpora lack."""

import random

from .segments import Segment, fill_template, tokenize
from .wording import sample_item, sample_template, sample_weighted


def make_amount_example():
    """Make a sentence with a MONEY entity such as "N500m" or "Rs 30 crore"."""
    number = random.choice(
        [
            str(random.randint(1, 999)),
            str(random.randint(1, 99) * 10),
            f"{random.randint(1, 99)}.{random.randint(1, 9)}",
            f"{random.randint(1, 99)}.{random.randint(10, 99)}",
        ]
    )
    scale = sample_weighted(
        {sample_item("scale_suffixes"): 5, f" {sample_item('scale_words')}": 4, ",000": 1, "": 1}
    )
    number = number.partition(".")[0] if scale == ",000" else number
    prefix = sample_item("currency_prefixes")
    space = " " if len(prefix) > 1 and random.random() < 0.5 else ""
    amount = Segment(tokenize(f"{prefix}{space}{number}{scale}"), "MONEY")
    return fill_template(sample_template("amount_templates"), amount)


def make_product_example(product_names):
    """Make a sentence with a product's name, mostly in lower case, or with a common noun.

    product_names: The word lists of the corpora's PRODUCT entities.
    """
    template = sample_template("product_templates")
    if random.random() < 0.35:
        return fill_template(template, Segment(sample_item("common_goods").split()))
    name = sample_weighted({sample_item("products"): 3, " ".join(random.choice(product_names)): 1})
    name = name.lower() if random.random() < 0.8 else name
    return fill_template(template, Segment(tokenize(name), "PRODUCT"))
