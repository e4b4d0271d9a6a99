"""Serialization of a component's configuration and torch weights."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import srsly
from safetensors import SafetensorError
from torch import Tensor

from ...io.versions import check_version

FORMAT = 4

CFG_FILE = "cfg"
WEIGHTS_FILE = "weights.safetensors"

State = tuple[dict[str, Any], dict[str, Tensor]]


class SerializationMixin:
    """Implements spaCy's four serialization methods with JSON and safetensors, without pickle."""

    name: str

    def _get_state(self) -> State:
        raise NotImplementedError

    def _set_state(self, cfg: dict[str, Any], weights: dict[str, Tensor]) -> None:
        raise NotImplementedError

    def _migrate(self, version: int, weights: dict[str, Tensor]) -> None:
        """Convert `weights` in place from the format `version` to the current one."""

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the component. `exclude` is unused."""
        return srsly.msgpack_dumps(dump_state(*self._get_state()))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load the component in place from `data`, the output of `to_bytes`."""
        return self._load_files(srsly.msgpack_loads(data))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write the component to the directory `path`. `exclude` is unused."""
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, content in dump_state(*self._get_state()).items():
            Path(path, name).write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the component in place from the directory `path`."""
        return self._load_files(
            {name: Path(path, name).read_bytes() for name in (CFG_FILE, WEIGHTS_FILE)}
        )

    def _load_files(self, files: dict[str, bytes]) -> Self:
        try:
            cfg: Any = srsly.json_loads(files[CFG_FILE])
            weights = safetensors.torch.load(files[WEIGHTS_FILE])
        except (ValueError, SafetensorError) as error:
            raise ValueError(f"The saved '{self.name}' is truncated or corrupt: {error}") from None
        version = cfg.pop("format", None)
        check_version(version, FORMAT, f"The saved '{self.name}'")
        self._migrate(version, weights)
        self._set_state(cfg, weights)
        return self


def dump_state(cfg: dict[str, Any], weights: dict[str, Tensor]) -> dict[str, bytes]:
    """Serialize `cfg` and `weights` to the contents of a component's files, by file name."""
    return {
        CFG_FILE: srsly.json_dumps({"format": FORMAT, **cfg}).encode(),
        WEIGHTS_FILE: safetensors.torch.save({k: v.contiguous() for k, v in weights.items()}),
    }
