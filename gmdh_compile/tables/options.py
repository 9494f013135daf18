"""What a user can say about how a file is to be read. Each has a default that is worked out from the file."""

from dataclasses import dataclass

from gmdh_compile.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    # Counted from 1. With 0 there is no header, and the columns are x1, x2 and so on.
    header_row: int | None = None

    def __post_init__(self) -> None:
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and not (
            len(self.delimiter) == 1 and self.delimiter.isascii() and self.delimiter not in '"\r\n\0'
        ):
            raise InputError(f"--delimiter must be one character, such as ';', or the word tab, not {self.delimiter!r}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}")
        if self.header_row is not None and self.header_row < 0:
            raise InputError(f"--header-row must be a row number, or 0 for no header, not {self.header_row}")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"--encoding {self.encoding!r} is not known; try utf-8, cp1252 or shift_jis") from None
