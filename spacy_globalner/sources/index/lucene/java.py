"""Locate Java, and make remote calls to the subprocess that hosts the JVM.

A process with a JVM can't fork, and dies if the JVM does. So the JVM runs in `server.py`,
and each process that uses Lucene starts its own server.
"""

import atexit
import importlib.util
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import uuid
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

_SERVER_SCRIPT = Path(__file__).with_name("server.py")
_MIN_JAVA_VERSION = 21
_VECTOR_MODULE = "jdk.incubator.vector"
_INSTALL_HINT = f"Install a full JDK {_MIN_JAVA_VERSION}, and set JAVA_HOME to its directory."
# Indexes are memory-mapped, so the heap only holds the indexing buffer. A killed JVM would leave
# its performance counter file behind.
_JVM_OPTIONS = "-Xmx1g -XX:-UsePerfData"
_NEWER_FORMAT = re.compile(
    r"indexCreatedVersionMajor is in the future|Could not load codec .Lucene"
)


class LuceneError(ValueError):
    """An exception from Lucene or pyserini in the server process."""


class IndexVersionError(LuceneError):
    """The index has the format of a newer Lucene than the installed pyserini has."""


def find_java() -> Path:
    """Return the home of a JDK that can run pyserini, or raise ValueError with the cause."""
    if importlib.util.find_spec("pyserini") is None:
        raise ValueError("Lucene needs pyserini. Run: pip install 'spacy-globalner[lucene]'")
    java_home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(java_home, "bin") if java_home else None)
    if java is None:
        location = f"in JAVA_HOME ({java_home})" if java_home else "on the PATH"
        raise ValueError(f"Lucene needs Java, and there is none {location}. {_INSTALL_HINT}")
    try:
        command = [java, "-XshowSettings:properties", "--list-modules"]
        output = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise ValueError(
            f"Lucene needs Java, and {java} doesn't run ({error}). {_INSTALL_HINT}"
        ) from None
    version = re.search(r"^java\.base@(\d+)", output.stdout, re.MULTILINE)
    # The command may be a link or a shim, so the home comes from Java's own properties.
    home = re.search(r"java\.home = (.+)", output.stderr)
    if not version or not home or int(version[1]) < _MIN_JAVA_VERSION:
        stderr = " ".join(output.stderr.split())[:200]
        problem = f"is Java {version[1]}" if version else f"is older, or doesn't start ({stderr})"
        raise ValueError(
            f"Lucene needs Java {_MIN_JAVA_VERSION} or newer, and {java} {problem}. {_INSTALL_HINT}"
        )
    if _VECTOR_MODULE not in output.stdout:
        raise ValueError(
            f"Lucene needs the module {_VECTOR_MODULE}, which {java} lacks. {_INSTALL_HINT}"
        )
    return Path(home[1])


class Server:
    """The JVM subprocess. It starts on the first call and restarts after a crash.

    Calls from several threads are serialized. `quiet` captures stderr for error messages.
    """

    def __init__(self, *, quiet: bool = True) -> None:
        self.released_ids: list[str] = []
        self._quiet = quiet
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._log: IO[bytes] | None = None

    def call(self, function: str, *arguments: Any) -> Any:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._process = self._start()
            pipes: Any = self._process
            released_ids = [self.released_ids.pop() for _ in range(len(self.released_ids))]
            request = pickle.dumps((released_ids, function, arguments))
            try:
                pipes.stdin.write(request)
                pipes.stdin.flush()
                error, result = pickle.load(pipes.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                cause = self._read_stderr_tail()
                self.stop()
                raise ValueError(f"Lucene's Java process stopped. {cause}".strip()) from None
            except BaseException:
                # After an interrupt, the next call would read this call's response.
                self.stop()
                raise
        if error and _NEWER_FORMAT.search(error):
            raise IndexVersionError(
                "it was written by a newer Lucene than this pyserini has. pyserini 2 (Python 3.12 "
                "or later) writes Lucene 10 indexes, which pyserini 1 can't read. Upgrade pyserini"
            )
        if error:
            raise LuceneError(error)
        return result

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(BrokenPipeError), process:
                process.kill()
        if self._log is not None:
            self._log.close()

    def _start(self) -> "subprocess.Popen[bytes]":
        # Java uses an option's last value, so the user's options take precedence.
        options = f"{_JVM_OPTIONS} {os.environ.get('JAVA_TOOL_OPTIONS', '')}"
        settings = {"JAVA_HOME": str(find_java()), "JAVA_TOOL_OPTIONS": options}
        # Otherwise pyserini 2 discards stderr during JVM startup, and with it the cause of a crash.
        settings["PYSERINI_VERBOSE_JVM"] = "1"
        self._log = tempfile.TemporaryFile() if self._quiet else None  # noqa: SIM115
        return subprocess.Popen(
            [sys.executable, "-P", _SERVER_SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | settings,
            # Only this process handles Ctrl-C. The server exits when its stdin closes.
            start_new_session=True,
        )

    def _read_stderr_tail(self) -> str:
        if self._log is None:
            return ""
        self._log.seek(0)
        return " ".join(self._log.read().decode(errors="replace").splitlines()[-3:])


# Keyed by process id: a forked child must neither use its parent's pipes nor close them.
_SERVERS: dict[int, Server] = {}


def get_server() -> Server:
    """Return this process's shared server."""
    return _SERVERS.get(os.getpid()) or _SERVERS.setdefault(os.getpid(), Server())


atexit.register(lambda: get_server().stop())


class RemoteProxy:
    """A proxy for a `server.py` object, which is created lazily and closed with the proxy."""

    def __init__(self, class_name: str, *init_arguments: Any) -> None:
        object_id = uuid.uuid4().hex
        self._spec = object_id, class_name, init_arguments
        weakref.finalize(self, get_server().released_ids.append, object_id)

    def call(self, method: str, *arguments: Any) -> Any:
        return get_server().call("call_method", *self._spec, method, arguments)
