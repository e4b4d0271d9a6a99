"""Rate limiting. One limiter serves all of a source's threads and batches in a process."""

import asyncio
import math
from threading import Lock
from time import monotonic

from pyrate_limiter import Limiter, Rate, SingleBucketFactory, StateBucket

MAX_FAILURES = 3
COOLDOWN_SECONDS = 60.0


class CircuitOpenError(Exception):
    """The request was not sent, because the circuit breaker is open."""


class RequestLimiter:
    """A rate limit, a `Retry-After` pause, and a circuit breaker.

    After `MAX_FAILURES` consecutive requests exhaust their retries, the circuit opens for
    `COOLDOWN_SECONDS`. One more failure then reopens it, and one success resets the count.
    """

    def __init__(self, rate: float) -> None:
        bucket = StateBucket([Rate(1, math.ceil(1000 / rate))])
        self._limiter = Limiter(SingleBucketFactory(bucket, schedule_leak=False), buffer_ms=0)
        self._lock = Lock()
        self._failure_count = 0
        self._succeeded_at = self._paused_until = self._open_until = -math.inf
        self._reason = ""

    @property
    def is_failing(self) -> bool:
        return self._failure_count >= MAX_FAILURES

    @property
    def remaining_pause(self) -> float:
        return max(0.0, self._paused_until - monotonic())

    async def acquire(self) -> None:
        """Wait until a request may be sent. A pause or an open circuit can begin meanwhile."""
        while True:
            self._check_circuit()
            if pause := self.remaining_pause:
                await asyncio.sleep(pause)
                continue
            await self._limiter.try_acquire_async()
            self._check_circuit()
            if not self.remaining_pause:
                return

    def pause(self, seconds: float) -> None:
        with self._lock:
            self._paused_until = max(self._paused_until, monotonic() + seconds)

    def open_circuit(self, seconds: float, reason: str) -> None:
        with self._lock:
            self._open_until = max(self._open_until, monotonic() + seconds)
            self._reason = reason

    def record_success(self) -> None:
        with self._lock:
            self._failure_count, self._succeeded_at = 0, monotonic()

    def record_failure(self, started_at: float, reason: str) -> None:
        with self._lock:
            # If another request succeeded meanwhile, the failure is specific to this query.
            if self._succeeded_at > started_at:
                return
            self._failure_count += 1
        if self.is_failing:
            self.open_circuit(COOLDOWN_SECONDS, reason)

    def _check_circuit(self) -> None:
        if monotonic() < self._open_until:
            raise CircuitOpenError(self._reason)
