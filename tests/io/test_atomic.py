import errno
import os
import stat
from pathlib import Path

import pytest

from spacy_globalner.io.atomic import atomic_write, replace_file
from spacy_globalner.io.locking import FileLockedError, lock_file


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o400])
def test_atomic_write_keeps_the_mode_and_the_symbolic_link(tmp_path, mode):
    target, link = tmp_path / "target", tmp_path / "link.csv"
    target.touch()
    target.chmod(mode)
    link.symlink_to("target")
    with atomic_write(link) as temporary_path:
        temporary_path.write_text("new")
        assert (temporary_path.suffix, get_mode(temporary_path)) == (".csv", 0o600)
    assert link.is_symlink()
    assert (target.read_text(), get_mode(target)) == ("new", mode)


def test_a_failed_write_leaves_only_the_old_file(tmp_path):
    path = tmp_path / ("x" * 250)
    path.write_text("old")
    with pytest.raises(KeyError), atomic_write(path) as temporary_path:
        temporary_path.write_text("new")
        raise KeyError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_named_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with atomic_write(tmp_path / "pipe") as path:
        assert path.is_fifo()
    assert (tmp_path / "pipe").is_fifo()


def test_replace_file_crosses_file_systems(tmp_path, monkeypatch):
    replace = Path.replace

    def replace_within_directory(source, target):
        if source.parent != target.parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_within_directory)
    (tmp_path / "source").write_text("new")
    replace_file(tmp_path / "source", tmp_path / "other" / "target")
    assert (tmp_path / "other" / "target").read_text() == "new"
    assert not (tmp_path / "source").exists()


def test_a_lock_has_one_holder_until_it_is_released(tmp_path):
    path = tmp_path / "lock"
    for _ in range(2):
        with lock_file(path), pytest.raises(FileLockedError, match="busy"), lock_file(path, "busy"):
            pass
