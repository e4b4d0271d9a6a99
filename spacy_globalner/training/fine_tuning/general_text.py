"""General-domain text for rehearsal: the user's own file, or English text from templates."""

import random
import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from ...io.text import read_lines

_SLOT = re.compile(r"\{(\w+)\}")
_TEXTS_PER_TEMPLATE = 20
_HELD_OUT_FRACTION = 0.15
_MAX_HELD_OUT_TEXTS = 150


def read_general_texts(path: str | None, lang: str | None) -> tuple[list[str], list[str]]:
    """Return shuffled texts for training, and others held out to measure agreement.

    path: A file with one text per line. None selects the templates, if `lang` is English.
    """
    rng = random.Random(0)
    if path is not None:
        lines = dict.fromkeys(line for _, line in read_lines(Path(path)) if line.strip())
        if not lines:
            raise ValueError(f"The rehearsal file {path} holds no text.")
        return _split_held_out_texts(list(lines), rng)
    if lang != "en":
        return [], []
    data, slots = read_english_data()
    # Whole templates are held out, so that agreement is measured on unseen contexts.
    training, held_out = (
        [fill_slots(template, slots, rng) for template in templates * _TEXTS_PER_TEMPLATE]
        for templates in _split_held_out_texts(data["templates"].splitlines(), rng)
    )
    return training, held_out[:_MAX_HELD_OUT_TEXTS]


def read_english_data() -> tuple[dict[str, Any], dict[str, list[str]]]:
    """Return the content of english_text.toml, and the values of each of its slots."""
    data = tomllib.loads(files(__package__).joinpath("english_text.toml").read_text("utf-8"))
    return data, {name: split_items(values) for name, values in data["slots"].items()}


def split_items(text: str) -> list[str]:
    return text.replace("\n", "").split("|")


def _split_held_out_texts(texts: list[str], rng: random.Random) -> tuple[list[str], list[str]]:
    rng.shuffle(texts)
    count = min(_MAX_HELD_OUT_TEXTS, round(_HELD_OUT_FRACTION * len(texts)))
    return texts[count:], texts[:count]


def fill_slots(template: str, slots: dict[str, list[str]], rng: random.Random) -> str:
    def fill_slot(match: re.Match[str]) -> str:
        name = match[1]
        value = fill_slots(rng.choice(slots[name.lower()]), slots, rng)
        if name.isupper():
            return value.upper()
        return value[0].upper() + value[1:] if name[0].isupper() else value

    return _SLOT.sub(fill_slot, template)
