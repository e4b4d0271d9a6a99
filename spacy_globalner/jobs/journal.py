"""The checkpoint of an unfinished job, in a hidden directory beside its output."""

import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..io.atomic import atomic_write, copy_permissions, replace_file
from ..io.locking import lock_file
from ..io.versions import check_version
from .chunks import CheckpointMismatchError, ChunkResult, Position
from .rows import format_json_line

# Format 1 has one opaque `identity` in place of `settings`, and entities with no `kb_id`.
FORMAT = 2

_REJECTED_SUFFIX = ".rejected.jsonl"
_DIRECTORY_NAME = re.compile(r"\.(.+)\.job")


def get_rejected_path(output: Path) -> Path:
    """Return the path of the file for the records that a job rejects."""
    return output.with_name(output.name + _REJECTED_SUFFIX)


def is_rejected_name(name: str) -> bool:
    return name.endswith(_REJECTED_SUFFIX)


def find_journal(directory: Path) -> "Journal | None":
    """Return the journal that is stored in `directory`, or None if it is any other path."""
    directory = directory.resolve()
    match = _DIRECTORY_NAME.fullmatch(directory.name)
    return Journal(directory.with_name(match[1])) if match and directory.is_dir() else None


class Journal:
    """Two append-only files, and an atomically replaced state file with their valid sizes."""

    def __init__(self, output: Path) -> None:
        self.output = output
        self.directory = output.with_name(f".{output.name}.job")
        self.results_path = self.directory / "results"
        self.rejections_path = self.directory / "rejected"
        self._state_path = self.directory / "state.json"
        self._lock_path = self.directory / "lock"
        self._state: dict[str, Any] = {}

    @property
    def position(self) -> Position:
        return Position(*self._state["position"])

    @property
    def counts(self) -> Counter[str]:
        return Counter(self._state["counts"])

    @property
    def is_complete(self) -> bool:
        """Whether every record is tagged. An existing output may then be this job's own."""
        return (self._state or self._read_state()).get("complete", False)

    @contextmanager
    def resume(self, settings: dict[str, Any], *, restart: bool) -> Iterator[None]:
        """Lock the job, and continue from the last chunk that was recorded in full.

        settings: What the results depend on, keyed by a name for error messages.
        restart: Whether to discard an unfinished job.
        """
        # The output may be private, and so its intermediate results are.
        self.directory.mkdir(0o700, parents=True, exist_ok=True)
        message = f"Another job is writing {self.output}."
        with ExitStack() as after_unlock, lock_file(self._lock_path, message):
            try:
                self._open_state(settings, restart)
                yield
            finally:
                if not self._state_path.exists():
                    # Windows can't delete the lock file while it is open.
                    shutil.rmtree(self.directory, ignore_errors=True)
                    if self.directory.exists():
                        after_unlock.callback(self._remove_lock)

    def add_result(self, result: ChunkResult) -> None:
        """Append a chunk's results, and move the checkpoint past it."""
        sizes = [
            _append_bytes(self.results_path, result.results),
            _append_bytes(self.rejections_path, b"".join(map(format_json_line, result.rejections))),
        ]
        self._save_state(position=result.end, counts=self.counts + result.counts, sizes=sizes)

    def read_results(self) -> Iterator[bytes]:
        """Yield the lines of the results up to the checkpoint. The job may be running."""
        remaining_size = self._read_state().get("sizes", [0])[0]
        with self.results_path.open("rb") as lines:
            for line in lines:
                if remaining_size <= 0:
                    return
                remaining_size -= len(line)
                yield line

    def publish(self, convert: Callable[[Path], None] | None) -> None:
        """Move the results to the output, or the file that `convert` writes from them.

        If the process is killed between any two steps, they can all be repeated.
        """
        self._save_state(complete=True)
        if self.results_path.exists():
            if self._state.get("migrated"):
                self._migrate_results()
            if convert:
                temporary_path = self.directory / "output"
                temporary_path.unlink(missing_ok=True)
                convert(temporary_path)
            replace_file(temporary_path if convert else self.results_path, self.output)
            self.results_path.unlink(missing_ok=True)
        if not self.counts["rejected"]:
            get_rejected_path(self.output).unlink(missing_ok=True)
        elif self.rejections_path.exists():
            copy_permissions(self.output, self.rejections_path)
            replace_file(self.rejections_path, get_rejected_path(self.output))
        self._state_path.unlink()

    def _open_state(self, settings: dict[str, Any], restart: bool) -> None:
        if restart:
            self._state_path.unlink(missing_ok=True)
        empty_state = {"settings": settings, "position": Position(), "counts": {}, "sizes": [0, 0]}
        self._state = self._read_state() or {"format": FORMAT, **empty_state}
        if self._state["format"] == 1:
            self._migrate_state(settings)
        stored = self._state["settings"]
        if names := [name for name in stored | settings if stored.get(name) != settings.get(name)]:
            raise CheckpointMismatchError(
                f"was started with other settings. These have changed: {', '.join(names)}"
            )
        if not self.is_complete:
            self._truncate_files()

    def _migrate_state(self, settings: dict[str, Any]) -> None:
        # An incomplete job would get results from two pipelines, which can't be compared.
        if not self.is_complete:
            raise CheckpointMismatchError(
                "was started by spacy-globalner 0.4.0 or earlier, whose pipeline may give other "
                "results than this one"
            )
        # Of the options that change results, format 1 had only --corpus, which ends `identity`.
        stored = {name: value for name, value in settings.items() if not name.startswith("--")}
        if self._state.pop("identity").endswith(" True"):
            stored["--corpus"] = True
        self._state |= {"format": FORMAT, "settings": stored, "migrated": True}

    def _migrate_results(self) -> None:
        with (
            atomic_write(self.results_path) as temporary_path,
            temporary_path.open("wb") as file,
            self.results_path.open("rb") as lines,
        ):
            for line in lines:
                if line.startswith(b"{"):  # Other lines are DocBins.
                    row = json.loads(line)
                    for entity in row["entities"]:
                        entity.setdefault("kb_id", "")
                        entity.setdefault("entry", None)
                    line = format_json_line(row)
                file.write(line)

    def _truncate_files(self) -> None:
        paths = (self.results_path, self.rejections_path)
        for path, size in zip(paths, self._state["sizes"], strict=True):
            if _append_bytes(path, b"") < size:
                raise CheckpointMismatchError(f"has lost data: {path} is truncated")
            os.truncate(path, size)

    def _remove_lock(self) -> None:
        # Either call fails if another job has started since.
        with suppress(OSError):
            self._lock_path.unlink(missing_ok=True)
            self.directory.rmdir()

    def _read_state(self) -> dict[str, Any]:
        if not self._state_path.exists():
            return {}
        state = json.loads(self._state_path.read_bytes())
        check_version(state.get("format"), FORMAT, f"The unfinished job in {self.directory}")
        return state

    def _save_state(self, **changes: Any) -> None:
        self._state |= changes
        with atomic_write(self._state_path) as temporary_path:
            temporary_path.write_text(json.dumps(self._state), "utf-8")


def _append_bytes(path: Path, content: bytes) -> int:
    """Append `content`, flush it to disk, and return the file's size."""
    with path.open("ab") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        return file.tell()
