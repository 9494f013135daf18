"""What a file of any format offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from zlib import error as ZlibError

import pyarrow as pa

from gmdh_compile.errors import InputError
from gmdh_compile.tables.cells import Kind
from gmdh_compile.tables.chunks import Chunk


class Source(ABC):
    names: Sequence[str]
    # Roughly the bytes that its cells take in memory.
    size: int
    is_text = False
    advice = ""

    def __init__(self, path: Path, label: str) -> None:
        self.path, self.label = path, label
        # Keyed by topic, so that a second pass does not repeat them.
        self.notes: dict[str, str] = {}
        self.stored_kinds: dict[str, Kind] = {}
        self.categorical: set[str] = set()

    @abstractmethod
    def chunks(self, names: Sequence[str]) -> Iterator[Chunk]:
        """These columns, with rows counted from the file's first. There may be no chunk at all."""

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            encoding = getattr(error, "encoding", "such")
            raise InputError(f"{self.label} is not all {encoding} text: name its encoding with --encoding") from None
        except (OSError, EOFError, ZlibError, pa.ArrowException) as error:
            reason = getattr(error, "strerror", None) or " ".join(str(error).split())
            raise InputError(f"cannot read {self.label}: {reason}") from None
