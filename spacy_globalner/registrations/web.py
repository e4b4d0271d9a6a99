"""Registered web sources. None is enabled unless a config names it.

spaCy reads a function's settings from its signature, so each function lists the shared ones:

url: The API's URL, without credentials or a query string.
key_env: The environment variable that holds the API key or `Authorization` header.
hits: The maximum number of results per query, after filtering.
pages: The maximum number of pages to fetch per query, from 1 to 10.
send_sentences: Whether to send sentence queries as well as mention queries.
blocked_domains: Domains whose results are dropped, including subdomains.
drop_annotated: Whether to drop results that may contain a test set's labels.
cache: A directory in which to record responses, or None.
replay: Whether to serve only from `cache`, with no network access.
rate: The maximum number of requests per second in each process.
concurrency: The maximum number of in-flight requests per calling thread.
retries: The maximum number of retries per request.
timeout: The time limit for one attempt, in seconds.
deadline: The time limit for all of a request's attempts, in seconds.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from spacy import registry

from ..sources.protocol import Source

if TYPE_CHECKING:
    from ..sources.web.service import Service


@registry.misc("spacy-globalner.SearxngSource.v1")
def make_searxng_source(
    url: str,
    language: str = "en",
    key_env: str | None = None,
    hits: int = 10,
    pages: int = 1,
    send_sentences: bool = False,
    blocked_domains: Sequence[str] = (),
    drop_annotated: bool = True,
    cache: str | None = None,
    replay: bool = False,
    rate: float = 1.0,
    concurrency: int = 4,
    retries: int = 3,
    timeout: float = 10.0,
    deadline: float = 30.0,
) -> Source:
    """Create a source for a SearXNG instance. `language` is a SearXNG locale code."""
    from ..sources.web.searxng import Searxng

    return _make_web_source(Searxng, locals())


@registry.misc("spacy-globalner.SerperSource.v1")
def make_serper_source(
    url: str = "https://google.serper.dev/search",
    language: str = "en",
    country: str = "us",
    key_env: str = "SERPER_API_KEY",
    hits: int = 10,
    pages: int = 1,
    send_sentences: bool = False,
    blocked_domains: Sequence[str] = (),
    drop_annotated: bool = True,
    cache: str | None = None,
    replay: bool = False,
    rate: float = 4.0,
    concurrency: int = 8,
    retries: int = 3,
    timeout: float = 10.0,
    deadline: float = 30.0,
) -> Source:
    """Create a source for Serper. `language` and `country` are Google's `hl` and `gl`."""
    from ..sources.web.serper import Serper

    return _make_web_source(Serper, locals())


@registry.misc("spacy-globalner.BraveSource.v1")
def make_brave_source(
    url: str = "https://api.search.brave.com/res/v1/web/search",
    language: str = "en",
    country: str = "US",
    key_env: str = "BRAVE_API_KEY",
    hits: int = 10,
    pages: int = 1,
    send_sentences: bool = False,
    blocked_domains: Sequence[str] = (),
    drop_annotated: bool = True,
    cache: str | None = None,
    replay: bool = False,
    rate: float = 1.0,
    concurrency: int = 4,
    retries: int = 3,
    timeout: float = 10.0,
    deadline: float = 30.0,
) -> Source:
    """Create a source for Brave Search. `language` and `country` are two-letter codes."""
    from ..sources.web.brave import Brave

    return _make_web_source(Brave, locals())


@registry.misc("spacy-globalner.MediaWikiSource.v1")
def make_mediawiki_source(
    contact: str,
    url: str = "https://en.wikipedia.org/w/api.php",
    key_env: str | None = None,
    hits: int = 3,
    pages: int = 1,
    send_sentences: bool = False,
    blocked_domains: Sequence[str] = (),
    drop_annotated: bool = True,
    cache: str | None = None,
    replay: bool = False,
    rate: float = 3.0,
    concurrency: int = 3,
    retries: int = 3,
    timeout: float = 10.0,
    deadline: float = 30.0,
) -> Source:
    """Create a source for a MediaWiki site. `contact` is the operator's, for the User-Agent."""
    from ..sources.web.mediawiki import MediaWiki

    return _make_web_source(MediaWiki, locals())


def _make_web_source(service: "type[Service]", arguments: dict[str, Any]) -> Source:
    """Build a source from a factory's `locals()`. Each model takes its own fields by name."""
    from ..sources.web.settings import WebSettings
    from ..sources.web.source import WebSource

    return WebSource(service.model_validate(arguments), WebSettings.model_validate(arguments))
