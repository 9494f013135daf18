import errno
import os
from pathlib import Path

import pytest

from gmdh_compile.files import streaming_to, write_files


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def old(tmp_path):
    for name in ("a", "c"):
        (tmp_path / name).write_bytes(b"old " + name.encode())
    return contents(tmp_path)


def test_a_set_replaces_old_files_and_leaves_nothing_else(tmp_path, old):
    write_files({tmp_path / "a": b"1", tmp_path / "b": b"2"})
    assert contents(tmp_path) == {"a": b"1", "b": b"2", "c": b"old c"}


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("call", range(3))
@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (Path, "replace")])
def test_a_failure_at_any_step_leaves_the_old_set(tmp_path, old, monkeypatch, owner, step, call, after, failure):
    real, calls = getattr(owner, step), iter(range(99))

    def failing(*arguments):
        fails = next(calls) == call
        if after or not fails:
            real(*arguments)
        if fails:
            raise failure

    monkeypatch.setattr(owner, step, failing)
    with pytest.raises(type(failure)):
        write_files({tmp_path / name: b"new" for name in "abc"})
    assert contents(tmp_path) == old


def test_a_stream_that_fails_leaves_the_old_file(tmp_path, old):
    with pytest.raises(KeyboardInterrupt), streaming_to(tmp_path / "a") as out:
        out.write(b"half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == old


def test_a_link_and_a_private_mode_survive(tmp_path, old):
    (tmp_path / "a").chmod(0o600)
    (tmp_path / "link").symlink_to("a")
    write_files({tmp_path / "link": b"new"})
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "a").read_bytes() == b"new"
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_files({pipe: b"one "})
        with streaming_to(pipe) as out:
            out.write(b"two")
        assert reader.read() == b"one two"
    assert pipe.is_fifo()
