"""The base class of search services, and the errors that a request can raise."""

import os
import re
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, ClassVar, NamedTuple

from httpx2 import URL, InvalidURL
from pydantic import BaseModel, field_validator

from ...io.text import replace_surrogates
from ..protocol import Hit
from .settings import MODEL_CONFIG

USER_AGENT = f"spacy-globalner/{version('spacy-globalner')}"
MAX_MESSAGE_LENGTH = 400


class ServiceError(ValueError):
    """A permanent failure: an invalid key, an exhausted quota or an invalid setting."""


class RetryableError(Exception):
    """A transient failure of the service. The request is retried."""


class QueryError(Exception):
    """The service is available, but rejects this one query. The request isn't retried."""


class Request(NamedTuple):
    """Everything that determines the response, without credentials. It is the disk cache's key."""

    method: str
    url: str
    fields: dict[str, Any]


class Page(NamedTuple):
    """One page of search results.

    hits: The results, best first.
    has_more: Whether a next page may exist.
    failed_engines: A metasearch service's failed engines, each with its reason. Not cached.
    """

    hits: list[Hit]
    has_more: bool
    failed_engines: Mapping[str, str] = {}


class Service(BaseModel):
    """A search API's request format, response format and service-specific settings."""

    model_config = MODEL_CONFIG

    name: ClassVar[str]
    key_header: ClassVar[str] = "Authorization"
    max_query_length: ClassVar[int] = 400

    url: str
    key_env: str | None

    def build_request(self, text: str, page: int) -> Request:
        """Build the request for the 0-based `page` of the results for `text`."""
        raise NotImplementedError

    def parse_page(self, response: Any) -> Page:
        """Parse a decoded JSON response. Raise LookupError or TypeError if it is malformed."""
        raise NotImplementedError

    def check_status(self, status: int, response: Any) -> None:
        """Raise if a status other than 200 has a service-specific meaning."""

    def get_error_message(self, response: Any) -> str:
        """Return the message in an error response."""
        return response["error"]

    def get_user_agent(self) -> str:
        return USER_AGENT

    def read_key(self) -> str:
        """Read the API key from the environment. It is never stored, saved or pickled."""
        if self.key_env is None:
            return ""
        key = os.environ.get(self.key_env, "").strip()
        if not key:
            raise ServiceError(
                f"{self.name} requires an API key. Set the environment variable {self.key_env}."
            )
        if not (key.isascii() and key.isprintable()):
            raise ServiceError(
                f"{self.key_env} contains a line break or a non-ASCII character. "
                f"Set it to the {self.name} key alone."
            )
        return key

    def redact_key(self, message: str) -> str:
        """Remove the API key from a message that may quote a response, and truncate it."""
        if key := self.read_key():
            # The last word is the secret in a value such as "Bearer abc".
            message = message.replace(key.split()[-1], "[key]")
        return " ".join(replace_surrogates(message).split())[:MAX_MESSAGE_LENGTH]

    def make_key_error(self) -> ServiceError:
        if self.key_env is None:
            return ServiceError(f"{self.name} denied access. To authenticate, set `key_env`.")
        return ServiceError(f"{self.name} rejected the API key in {self.key_env}. Set a valid one.")

    def make_quota_error(self) -> ServiceError:
        return ServiceError(
            f"The credit or quota of the {self.name} account is exhausted. Add credit, or remove "
            "the source from the config."
        )

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        try:
            parts = URL(url)
        except InvalidURL:
            parts = URL()
        if parts.scheme not in ("http", "https") or not parts.host or (parts.port or 0) > 65535:
            raise ValueError("expected a URL that starts with http:// or https://")
        if parts.userinfo or parts.query or parts.fragment:
            raise ValueError(
                "the URL must have no credentials, query or fragment, since configs are shared. "
                "Name an environment variable in `key_env` instead"
            )
        return url.rstrip("/")

    @field_validator("key_env")
    @classmethod
    def _check_key_env(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"(?![0-9A-F]{32})[A-Z_][A-Z0-9_]*", name):
            raise ValueError(
                "expected the name of an environment variable, in upper case, not the key itself"
            )
        return name


def parse_hits(results: Any, *, text: str, url: str) -> list[Hit]:
    """Convert result objects to hits. `text` and `url` are the keys of the snippet and URL."""
    if not isinstance(results, list):
        raise TypeError("expected a list of results")
    return [Hit(r.get(text) or "", r.get("title") or "", r.get(url) or "") for r in results]
