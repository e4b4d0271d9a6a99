"""A resumable download of Wikipedia's first paragraphs: BEIR's HotpotQA collection."""

import hashlib
import re
import sys
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import Protocol
from urllib.parse import urlsplit

import httpx2
import tenacity
from tqdm import tqdm

from ..io.atomic import replace_file
from ..io.files import get_file_type
from ..io.locking import lock_file
from ..io.records import TABLES

URL = "https://public.ukp.informatik.tu-darmstadt.de/thakur/BEIR/datasets/hotpotqa.zip"
CHECKSUM = "f412724f78b0d91183a0e86805e16114"

_ALGORITHMS = {32: "md5", 64: "sha256"}
_CHUNK_BYTES = 1 << 16
_TIMEOUT_SECONDS = 30
_ATTEMPTS = 5
_WAIT = tenacity.wait_exponential()
_RETRYABLE_STATUSES = (408, 429, 500, 502, 503, 504)
_RETRYABLE_ERRORS = (httpx2.RequestError, httpx2.HTTPStatusError)


class _Digest(Protocol):
    def update(self, data: bytes, /) -> None: ...
    def hexdigest(self) -> str: ...


def download_wikipedia(directory: Path, *, url: str = URL, checksum: str = CHECKSUM) -> Path:
    """Download the collection, resuming any partial download, and return the verified file.

    directory: The directory to download into.
    url: The file's HTTP(S) URL.
    checksum: The file's MD5 or SHA-256 digest in hexadecimal.
    """
    checksum = checksum.strip().lower()
    if not re.fullmatch("[0-9a-f]+", checksum) or len(checksum) not in _ALGORITHMS:
        raise ValueError(
            f"--checksum must be 32 (MD5) or 64 (SHA-256) hexadecimal digits, not {checksum!r}."
        )
    url_parts = urlsplit(url)
    if url_parts.scheme not in ("http", "https") or not url_parts.hostname:
        raise ValueError(f"--url must be an http:// or https:// URL, not {url!r}.")
    # Keep a mirror's file name, since the reader takes the format from its suffix.
    path = directory / PurePosixPath(url_parts.path).name
    if path.parent != directory or get_file_type(path) not in (*TABLES, ".zip"):
        path = directory / "hotpotqa.zip"
    if path.is_file() and _hash_file(path, checksum).hexdigest() == checksum:
        return path
    directory.mkdir(parents=True, exist_ok=True)
    # The name includes the checksum, so that a different file never resumes this download.
    partial_path = path.with_name(f"{path.name}.{checksum[:8]}.part")
    message = f"Another download into {directory} is running. Wait for it to finish."
    with lock_file(directory / ".download.lock", message):
        _download_remainder(partial_path, url, checksum)
        replace_file(partial_path, path)
    return path


def _hash_file(path: Path, checksum: str) -> _Digest:
    digest = hashlib.new(_ALGORITHMS[len(checksum)], usedforsecurity=False)
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest


def _download_remainder(partial_path: Path, url: str, checksum: str) -> None:
    """Append to `partial_path` until its digest equals `checksum`."""
    partial_path.touch()
    initial_size = partial_path.stat().st_size
    digest = _hash_file(partial_path, checksum)
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_RETRYABLE_ERRORS),
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        wait=_WAIT,
        reraise=True,
    )
    interval = 0.1 if sys.stderr.isatty() else 15.0
    with tqdm(
        desc="Downloading",
        initial=initial_size,
        unit="B",
        unit_scale=True,
        delay=1.0,
        mininterval=interval,
    ) as progress_bar:
        try:
            # Only the checksum shows completion: a truncated response can look complete.
            while digest.hexdigest() != checksum and retrying(
                _append_response, partial_path, url, digest, progress_bar
            ):
                pass
        except _RETRYABLE_ERRORS as error:
            raise OSError(
                f"Couldn't download {url} in {_ATTEMPTS} attempts: {error}. Run the command again "
                f"to resume from byte {partial_path.stat().st_size:,}, or name a mirror with --url."
            ) from None
    if digest.hexdigest() == checksum:
        return
    partial_path.unlink()
    if not initial_size:
        raise ValueError(
            f"The file at {url} has the checksum {digest.hexdigest()}, not {checksum}, so it "
            "was deleted. Try again, or check --url and --checksum."
        )
    # The bytes from an earlier run may be the corrupt ones, so restart once.
    _download_remainder(partial_path, url, checksum)


def _append_response(partial_path: Path, url: str, digest: _Digest, progress_bar: tqdm) -> bool:
    """Append the bytes of one range request. Return False if the server has no more."""
    size = partial_path.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={size}-"} if size else {})
    with httpx2.stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=_TIMEOUT_SECONDS
    ) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return False
        position = _get_start_offset(response, url, size)
        if length := int(response.headers.get("Content-Length", 0)):
            progress_bar.total = position + length
        with partial_path.open("ab") as file:
            try:
                for chunk in response.iter_raw():
                    # A server that ignores Range resends the bytes that are already on disk.
                    new_bytes = chunk[max(size - position, 0) :]
                    position += len(chunk)
                    file.write(new_bytes)
                    digest.update(new_bytes)
                    progress_bar.update(len(new_bytes))
            except _RETRYABLE_ERRORS:
                # An attempt that made progress doesn't count toward the retry limit.
                if position <= size:
                    raise
    return position > size


def _get_start_offset(response: httpx2.Response, url: str, size: int) -> int:
    """Validate the response, and return the file offset of its first byte."""
    status = f"{response.status_code} {response.reason_phrase}"
    if response.status_code in _RETRYABLE_STATUSES:
        raise httpx2.HTTPStatusError(status, request=response.request, response=response)
    if response.status_code not in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
        raise OSError(f"{url} returned HTTP {status}. Name a mirror with --url.")
    if response.headers.get("Content-Type", "").startswith("text/html"):
        raise OSError(f"{url} returned a web page, not the file. Does the network need a sign-in?")
    if response.status_code == HTTPStatus.OK:
        return 0
    start = re.match(r"bytes (\d+)-", response.headers.get("Content-Range", ""))
    if not start or int(start[1]) > size:
        raise OSError(f"{url} returned the wrong byte range. Name a mirror with --url.")
    return int(start[1])
