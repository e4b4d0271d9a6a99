"""Send one batch of requests concurrently, with retries and a deadline for each."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import Any

import httpx2
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_random_exponential

from ..protocol import Outage
from .limiter import CircuitOpenError, RequestLimiter
from .responses import parse_retry_after, read_response
from .service import Page, QueryError, RetryableError, Service, ServiceError
from .settings import WebSettings

MAX_RESPONSE_BYTES = 4 * 2**20
BACK_OFF = wait_random_exponential(multiplier=1, min=0.25, max=8)

PageCallback = Callable[[str, Page | Outage], None]


class Client:
    """An HTTP client for one batch, so that no key, connection or thread is pickled or forked."""

    def __init__(self, service: Service, settings: WebSettings, limiter: RequestLimiter) -> None:
        self._service = service
        self._settings = settings
        self._limiter = limiter
        self._error: Exception | None = None
        headers = {"Accept": "application/json", "User-Agent": service.get_user_agent()}
        if service.key_env is not None:
            headers[service.key_header] = service.read_key()
        self._http = httpx2.AsyncClient(
            headers=headers,
            limits=httpx2.Limits(max_connections=settings.concurrency),
            follow_redirects=False,  # A redirect would forward API key headers to another host.
            timeout=None,  # httpx's timeouts apply per read, so a slow stream evades them.
        )

    def fetch(self, texts: Iterable[str], page: int, on_page: PageCallback) -> None:
        """Call `on_page` with the given `page` of each text's results, as it arrives."""
        _run_coroutine(self._fetch_all(iter(texts), page, on_page))
        if self._error is not None:
            raise self._error

    async def _fetch_all(self, texts: Iterator[str], page: int, on_page: PageCallback) -> None:
        async with self._http, asyncio.TaskGroup() as group:
            for _ in range(self._settings.concurrency):
                group.create_task(self._run_worker(texts, page, on_page))

    async def _run_worker(self, texts: Iterator[str], page: int, on_page: PageCallback) -> None:
        # Defer errors until the in-flight requests, which are already billed, are cached.
        try:
            while self._error is None and (text := next(texts, None)) is not None:
                on_page(text, await self._fetch_page(text, page))
        except ServiceError as error:
            self._error = self._error or ServiceError(self._service.redact_key(str(error)))
        except Exception as error:
            self._error = self._error or error

    async def _fetch_page(self, text: str, page: int) -> Page | Outage:
        started_at = monotonic()
        try:
            result = await self._send_with_retries(text, page)
        except (RetryableError, QueryError, CircuitOpenError) as error:
            reason = self._service.redact_key(str(error))
            if isinstance(error, RetryableError):
                self._limiter.record_failure(started_at, reason)
            return Outage(f"{self._service.name}: {reason}")
        self._limiter.record_success()
        return result

    async def _send_with_retries(self, text: str, page: int) -> Page:
        settings = self._settings
        deadline = monotonic() + settings.deadline

        def compute_wait(state: RetryCallState) -> float:
            return max(BACK_OFF(state), self._limiter.remaining_pause)

        def should_stop(state: RetryCallState) -> bool:
            past_deadline = monotonic() + state.upcoming_sleep >= deadline
            return (
                past_deadline or state.attempt_number > settings.retries or self._limiter.is_failing
            )

        async def send_once() -> Page:
            nonlocal deadline
            # Queueing doesn't count toward the deadline, or results would depend on batch size.
            remaining_seconds = deadline - monotonic()
            await self._limiter.acquire()
            deadline = monotonic() + remaining_seconds
            if self._error is not None:
                raise CircuitOpenError("another request failed permanently")
            return await self._send_request(text, page, min(settings.timeout, remaining_seconds))

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(RetryableError),
            wait=compute_wait,
            stop=should_stop,
            reraise=True,
        )
        return await retrying(send_once)

    async def _send_request(self, text: str, page: int, timeout: float) -> Page:
        method, url, fields = self._service.build_request(text, page)
        payload: dict[str, Any] = {"params" if method == "GET" else "json": fields}
        body = bytearray()
        try:
            async with (
                asyncio.timeout(timeout),
                self._http.stream(method, url, **payload) as response,
            ):
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_RESPONSE_BYTES:
                        raise RetryableError("the response is too large")
        except TimeoutError:
            raise RetryableError("the request timed out") from None
        except httpx2.ConnectError as error:
            raise RetryableError(f"the connection failed ({error})") from None
        except (httpx2.RequestError, OSError) as error:
            # Its message can quote what was sent or received.
            raise RetryableError(f"the request was interrupted ({type(error).__name__})") from None
        try:
            return read_response(self._service, response.status_code, bytes(body))
        except RetryableError as error:
            self._apply_retry_after(response.headers.get("Retry-After", ""), str(error))
            raise

    def _apply_retry_after(self, retry_after: str, reason: str) -> None:
        """Delay every request, since `Retry-After` applies to the whole service."""
        seconds = parse_retry_after(retry_after)
        if seconds < self._settings.deadline:
            self._limiter.pause(seconds)
        else:
            self._limiter.open_circuit(seconds, f"{reason}, with a Retry-After of {seconds:.0f} s")


def _run_coroutine(coroutine: Coroutine[Any, Any, None]) -> None:
    """Replace `asyncio.run`, which fails in a running loop and blocks on a hung DNS lookup."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)  # After Ctrl-C, the task is still running.
            thread.submit(loop.run_until_complete, loop.shutdown_asyncgens())
            thread.submit(loop.close)
