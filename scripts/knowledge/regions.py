"""Countries, their divisions and their demonyms, and finding them in text."""

import re
from pathlib import Path
from typing import NamedTuple

import srsly


class Region(NamedTuple):
    title: str
    name: str
    country: str
    demonyms: list[str]


def _make_region(title, demonyms, country=None):
    name = re.sub(r"^(The|State of|Republic of(?= Ireland)) | \(.*", "", title)
    return Region(title, name, country or name, demonyms)


def _read_regions():
    """Map (country code, admin1 code or None) to its Region."""
    table = srsly.read_yaml(Path(__file__).with_name("regions.yml"))
    regions = {
        (code, None): _make_region(title, demonyms)
        for code, (title, *demonyms) in table["countries"].items()
    }
    for code, divisions in table["divisions"].items():
        for admin1, (title, *demonyms) in divisions.items():
            regions[code, admin1] = _make_region(title, demonyms, regions[code, None].name)
    return regions


REGIONS_BY_CODE = _read_regions()
REGIONS_BY_NAME = {region.name: region for region in REGIONS_BY_CODE.values()}
REGIONS_BY_DEMONYM = {
    demonym: region for region in REGIONS_BY_CODE.values() for demonym in region.demonyms
}


def _compile_alternatives(names, suffix):
    return re.compile(rf"\b({'|'.join(sorted(names, key=len, reverse=True))})\b{suffix}")


# "Washington County" and "Missouri River" name no region.
_REGION = _compile_alternatives(REGIONS_BY_NAME, r"(?! (?!City)[A-Z])")
_DEMONYM = _compile_alternatives(REGIONS_BY_DEMONYM, r"(?![- ](?:language|born))")
_AMERICAN = re.compile(r"United States|U\.S|USA?\b|County")


def find_region(text):
    """Return the first Region that `text` names, or None."""
    match = _REGION.search(text)
    if match and match[1] == "Georgia" and not _AMERICAN.search(text) and text != "Georgia":
        return REGIONS_BY_CODE["GE", None]
    return match and REGIONS_BY_NAME[match[1]]


def find_demonym(text):
    """Return the first demonym in `text`, or ""."""
    match = _DEMONYM.search(text.replace("American football", "football"))
    return match[1] if match else ""
