"""The Jinja environment of the HTML reports. It escapes every value."""

import re
from zlib import crc32

from jinja2 import Environment, PackageLoader, StrictUndefined
from spacy.displacy.render import DEFAULT_LABEL_COLORS


def _compute_digest(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _get_color(label: str) -> str:
    """Return displaCy's color for `label`, or else a light color derived from its name."""
    return DEFAULT_LABEL_COLORS.get(label.upper(), f"hsl({_compute_digest(label) % 360}, 70%, 85%)")


environment = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
environment.filters.update(
    color=_get_color, digest=_compute_digest, thousands="{:,}".format, zip=zip
)
environment.tests["http_url"] = re.compile(r"https?://", re.IGNORECASE).match
