"""Convert an HTTP response to a page of plain-text hits, or to the matching error."""

import json
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from ..protocol import Hit
from .service import Page, QueryError, RetryableError, Service, ServiceError
from .text import sanitize_url, strip_markup

# The errors that indexing JSON with an unexpected schema can raise.
_SCHEMA_ERRORS = (AttributeError, LookupError, TypeError)
_MAX_RETRY_AFTER_SECONDS = 6 * 3600


def read_response(service: Service, status: int, body: bytes) -> Page:
    """Parse and sanitize a response, or raise ServiceError, RetryableError or QueryError."""
    try:
        response = json.loads(body)
    except (ValueError, RecursionError):
        response = None
    if status != 200:
        with suppress(*_SCHEMA_ERRORS):
            service.check_status(status, response)
        raise _make_status_error(service, status, response)
    try:
        page = service.parse_page(response)
        return page._replace(hits=[_sanitize_hit(hit) for hit in page.hits])
    except ServiceError:
        raise
    except (*_SCHEMA_ERRORS, ValueError):
        raise RetryableError("the response is not a JSON search result") from None


def parse_retry_after(header: str) -> float:
    """Return the delay in seconds of a `Retry-After` header, or 0 if it is invalid."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(header)
        seconds = mktime_tz(date) - time.time() if date else int(header)
    return min(max(seconds, 0), _MAX_RETRY_AFTER_SECONDS)


def _sanitize_hit(hit: Hit) -> Hit:
    title = strip_markup(hit.title)
    return Hit(strip_markup(hit.text) or title, title, sanitize_url(hit.url))


def _make_status_error(service: Service, status: int, response: Any) -> Exception:
    if status in (408, 425, 429) or status >= 500:
        return RetryableError(f"HTTP {status}")
    if status in (413, 414):
        return QueryError("the query is too long")
    if status in (401, 403):
        return service.make_key_error()
    if status == 402:
        return service.make_quota_error()
    if 300 <= status < 400:
        return ServiceError(
            f"{service.name} at {service.url} returned a redirect, which is not followed. "
            "Set `url` to the final address."
        )
    message = (
        f"{service.name} at {service.url} returned HTTP {status}. Check the source's settings."
    )
    with suppress(*_SCHEMA_ERRORS):
        message += " Response: " + service.get_error_message(response)
    return ServiceError(message)
