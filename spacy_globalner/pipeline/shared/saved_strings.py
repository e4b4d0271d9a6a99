"""Keeping the words of processed texts out of a saved pipeline.

spaCy adds each token's strings to the Vocab, and saves them all. It has no hook for that, and
`Vocab.strings` is read-only, so the two methods of `Language` are wrapped. A factory could not
install the wrappers on the instance, as it doesn't run for a sourced component.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from wrapt import wrap_function_wrapper

_PACKAGE = __name__.partition(".")[0]
_STRINGS_PATH = "vocab/strings.json"


def install_string_filter() -> None:
    """Make each pipeline with a component of this package save only the strings that it needs."""
    wrap_function_wrapper(Language, "to_disk", _save_to_disk)
    wrap_function_wrapper(Language, "to_bytes", _save_to_bytes)


def _save_to_disk(save: Callable[..., None], nlp: Language, args: Any, kwargs: Any) -> None:
    exclude = list(kwargs.get("exclude", ()))
    if not _needs_filter(nlp, exclude):
        return save(*args, **kwargs | {"exclude": exclude})
    strings = _list_required_strings(nlp)
    save(*args, **kwargs | {"exclude": [*exclude, "strings"]})
    return srsly.write_json(Path(args[0] if args else kwargs["path"], _STRINGS_PATH), strings)


def _save_to_bytes(save: Callable[..., bytes], nlp: Language, args: Any, kwargs: Any) -> bytes:
    exclude = list(kwargs.get("exclude", ()))
    if not _needs_filter(nlp, exclude):
        return save(*args, **kwargs | {"exclude": exclude})
    fields: Any = srsly.msgpack_loads(save(*args, **kwargs | {"exclude": [*exclude, "strings"]}))
    vocab: Any = srsly.msgpack_loads(fields["vocab"])
    vocab["strings"] = srsly.json_dumps(_list_required_strings(nlp))
    return srsly.msgpack_dumps(fields | {"vocab": srsly.msgpack_dumps(vocab)})


def _needs_filter(nlp: Language, exclude: list[str]) -> bool:
    classes = (cls for _, pipe in nlp.components for cls in type(pipe).__mro__)
    return {"vocab", "strings"}.isdisjoint(exclude) and _PACKAGE in map(_get_package, classes)


def _list_required_strings(nlp: Language) -> list[str]:
    """List the components' labels and the vectors' keys. Patterns add their own when they load."""
    store, pipes = nlp.vocab.strings, [pipe for _, pipe in nlp.components]
    strings = {store[key] for key in getattr(nlp.vocab.vectors, "key2row", ()) if key in store}
    for pipe in pipes:
        # The edit trees of spaCy's trainable lemmatizer are saved as hashes of their `label_data`.
        labels = [getattr(pipe, name, None) for name in ("labels", "label_data")]
        strings.update(filter(store.__contains__, _find_strings(labels)))
    # Another package's component may have saved the hash of any string that it was loaded with.
    packages = {_get_package(type(pipe)) for pipe in pipes if hasattr(pipe, "to_disk")}
    if packages - {_PACKAGE, "spacy"} and nlp.path and (nlp.path / _STRINGS_PATH).is_file():
        strings.update(_find_strings(srsly.read_json(nlp.path / _STRINGS_PATH)))
    return sorted(strings)


def _find_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | set | frozenset | Mapping):
        items: Iterable[object] = value.items() if isinstance(value, Mapping) else value
        for item in items:
            yield from _find_strings(item)


def _get_package(cls: type) -> str:
    return cls.__module__.partition(".")[0]
