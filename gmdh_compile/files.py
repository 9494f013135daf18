"""Writing output so that a failure leaves what was there before."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

_SPARE_PREFIX = ".gmdh-compile-partial-"


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write all of the files, or none of them."""
    with ExitStack() as scratch, ExitStack() as undo:
        drafts = {}
        # Everything that needs room on the disk comes before the first rename.
        for path, content in contents.items():
            with _blaming(path):
                if _is_stream(path):
                    path.write_bytes(content)
                    continue
                real = Path(os.path.realpath(path))
                drafts[real] = scratch.enter_context(_spare_name(real))
                with _draft(drafts[real], real) as out:
                    out.write(content)
                if real.exists():
                    backup = scratch.enter_context(_spare_name(real))
                    shutil.copy2(real, backup)
                    undo.callback(_restore, backup, drafts[real], real)
                else:
                    undo.callback(real.unlink, missing_ok=True)
        for real, draft in drafts.items():
            with _blaming(real):
                draft.replace(real)
        undo.pop_all()


@contextmanager
def streaming_to(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends without an error."""
    with _blaming(path):
        if _is_stream(path):
            with path.open("wb") as out:
                yield out
            return
        real = Path(os.path.realpath(path))
        with _spare_name(real) as draft:
            with _draft(draft, real) as out:
                yield out
            draft.replace(real)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, is written to and never replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def _spare_name(beside: Path) -> Iterator[Path]:
    beside.parent.mkdir(parents=True, exist_ok=True)
    spare = beside.with_name(f"{_SPARE_PREFIX}{secrets.token_hex(6)}")
    try:
        yield spare
    finally:
        spare.unlink(missing_ok=True)


@contextmanager
def _draft(draft: Path, real: Path) -> Iterator[BinaryIO]:
    with draft.open("xb") as out:
        if real.exists():
            shutil.copymode(real, draft)
        yield out
        # Some file systems report a full disk only now.
        out.flush()
        os.fsync(out.fileno())


def _restore(backup: Path, draft: Path, real: Path) -> None:
    if not draft.exists():
        backup.replace(real)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Name the user's file in an error, rather than our draft or no file at all."""
    try:
        yield
    except OSError as error:
        if error.filename is None or _SPARE_PREFIX in str(error.filename):
            error.filename = str(path)
        raise
