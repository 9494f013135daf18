"""Refuse, before any work is done, an output that is an input or that cannot be written."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from gmdh_compile.errors import InputError

STANDARD_STREAM = Path("-")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """An output of None is standard output.

    Files are compared by identity, so that no other path, link or redirection to an input gets through.
    """
    read = {identity for source in inputs if source for identity in _files_read(source)}
    for output in outputs:
        if read.intersection(_identity(_real(output) if output else sys.stdout)):
            name = repr(str(output)) if output else "standard output"
            raise InputError(f"{name} is also an input of this command; write to another place")
        if output:
            _check_writable(output)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _files_read(source: Path) -> Iterator[tuple[int, int]]:
    if source == STANDARD_STREAM:
        yield from _identity(sys.stdin)
    else:
        for path in source.rglob("*") if source.is_dir() else [source]:
            yield from _identity(path)


def _identity(file: Path | TextIO) -> Iterator[tuple[int, int]]:
    """The device and inode, if this is an ordinary file."""
    with suppress(OSError):
        status = os.stat(file if isinstance(file, Path) else file.fileno())
        if stat.S_ISREG(status.st_mode):
            yield status.st_dev, status.st_ino


def _check_writable(output: Path) -> None:
    if STANDARD_STREAM in (output, output.parent):
        raise InputError("this command cannot write to standard output; give -o a name")
    if output.is_dir():
        raise InputError(f"cannot write {str(output)!r}: it is a folder")
    if output.exists() and not os.access(output, os.W_OK):
        raise InputError(f"cannot write {str(output)!r}: it is read-only")
    if output.is_file() or not output.exists():
        folder = next(parent for parent in _real(output).parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"cannot write {str(output)!r}: {str(folder)!r} is not a folder that you can write to")
