"""Result filters: blocked domains, and pages that may leak gold labels.

Test sets are on the web, so a search for one of their sentences can find its own labels. GlobalNER
(section 4.3) drops links to sites such as GitHub, and text that contains annotations.
"""

import re
from collections.abc import Iterable

from httpx2 import URL, InvalidURL

from ..protocol import Hit

DATA_SITES = (
    "gitee.com",
    "github.com",
    "githubusercontent.com",
    "gitlab.com",
    "huggingface.co",
    "kaggle.com",
    "noisy-text.github.io",
)

_DATA_FILE = re.compile(r"\.(conllu?|iob2?|annotated)$", re.IGNORECASE)
_TYPE = "(?i:person|location|organi[sz]ation|corporation|group|product|creative.work|misc)"
_ANNOTATION = re.compile(
    rf"""
      \b[BIESLU]-(PER|PERSON|LOC|ORG|GPE|MISC)\b
    | \bI-{_TYPE}\b
    | \bO\ \S+\ B-{_TYPE}\b | \bB-{_TYPE}\ \S+\ O\b  # Alone, it could be "B-group vitamins".
    | ([ /]O\ (?!O\ )\S+){{3}}[ /]O\b
    | \bner_tags\b | <ENAMEX
    """,
    re.VERBOSE,
)


def normalize_domain(domain: str) -> str:
    """Validate `domain`, and return the ASCII host name that `is_from_domain` compares."""
    name = domain.strip().removeprefix("*.").strip(".")
    if not re.fullmatch(r"[\w.-]+", name) or not (host := _get_host(f"https://{name}")):
        raise ValueError("expected domains such as example.com, with no scheme or path")
    return host


def is_from_domain(hit: Hit, domains: Iterable[str]) -> bool:
    """Check whether the page is on one of the domains, or on a subdomain of one."""
    return f".{_get_host(hit.url)}".endswith(tuple(f".{domain}" for domain in domains))


def is_annotated(hit: Hit) -> bool:
    return bool(
        is_from_domain(hit, DATA_SITES)
        or _DATA_FILE.search(hit.url.partition("?")[0])
        or _ANNOTATION.search(f"{hit.title} {hit.text}")
    )


def _get_host(url: str) -> str:
    try:
        return URL(url).raw_host.decode().rstrip(".")
    except InvalidURL:
        return ""
