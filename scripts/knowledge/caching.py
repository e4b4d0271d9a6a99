"""A disk cache for the build's slow steps, so that an interrupted build resumes."""

import hashlib
import inspect
import pickle
from pathlib import Path

from spacy_globalner.io.atomic import atomic_write


def run_cached(cache_directory, function, *paths):
    """Return function(*paths), computed again only if its module or one of the files changed."""
    state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    source = Path(inspect.getfile(function)).read_text("utf-8")
    digest = hashlib.sha256(repr((state, source)).encode("utf-8")).hexdigest()[:16]
    cache_path = cache_directory / f"{function.__name__}-{digest}.pickle"
    if cache_path.exists():
        return pickle.loads(cache_path.read_bytes())
    print(f"Running {function.__name__}")
    result = function(*paths)
    cache_directory.mkdir(parents=True, exist_ok=True)
    with atomic_write(cache_path) as temporary_path:
        temporary_path.write_bytes(pickle.dumps(result))
    return result
