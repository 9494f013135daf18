"""Results go to standard output; messages and progress to standard error. Users' text is only ever text."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, TextIO, cast

# What a terminal would obey: control characters, and the marks that reorder a line.
CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
URL_PASSWORD = re.compile(r"(://[^/:@\s]*:)\S*@")


def plain(line: str) -> str:
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], line)


def say(message: str) -> None:
    """A message, on one line."""
    _write(sys.stderr, plain(URL_PASSWORD.sub(r"\1***@", message)))


def show(text: str) -> None:
    _write(sys.stdout, _plain_lines(text.rstrip("\n")))


def show_json(document: dict[str, Any]) -> None:
    import msgspec

    # msgspec knows our records and writes infinity as null; json makes it ASCII, which any terminal can take.
    _write(sys.stdout, json.dumps(json.loads(msgspec.json.encode(document)), indent=2))


def _plain_lines(text: str) -> str:
    return "\n".join(map(plain, text.split("\n")))


def _write(stream: TextIO, text: str) -> None:
    # A reader that has left, as in `fit | head -1`, must change neither the files written nor the exit status.
    with suppress(BrokenPipeError):
        print(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream, flush=True)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table with its first column on the left and the others on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]).rstrip() for first, *others in rows
    )


class _Screen(io.RawIOBase):
    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        sys.stdout.write(_plain_lines(bytes(data).decode(errors="replace").replace("\r\n", "\n")))
        return len(data)


def data_output() -> BinaryIO:
    """Standard output for rows: exact bytes for a file or a pipe, and nothing that a terminal would obey."""
    return cast(BinaryIO, _Screen()) if sys.stdout.isatty() else sys.stdout.buffer


@contextmanager
def progress_bar(first_stage: str) -> Iterator[Callable[[str, float], None]]:
    """Yields a function of a stage's name and the share done. It draws on a terminal only, and leaves no trace."""
    if not sys.stderr.isatty():
        yield lambda stage, done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(first_stage, total=None)
        # Rich stops the clock and the spinner for good once a task is complete.
        yield lambda stage, done: bar.update(task, description=plain(stage), completed=min(done, 0.999), total=1)
