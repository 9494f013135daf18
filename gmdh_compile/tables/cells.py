"""What cells mean. Files, frames and arrays all come through here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.tables import arrow
from gmdh_compile.tables.arrow import STRING, Array, pc
from gmdh_compile.tables.numerals import decimal_marks, parse_numbers

MARK_SAMPLE_ROWS = 2000

Kind = Literal["number", "boolean", "text", "date"]
# A column as its source stores it: a NumPy array of numbers or booleans, or any Arrow array.
Raw = Any


@dataclass(frozen=True)
class Text:
    """Text cells, each the position of its word. An absent cell is the empty word."""

    positions: Ints
    words: Sequence[str]

    def __getitem__(self, rows: slice | Ints | Mask) -> Text:
        return Text(self.positions[rows], self.words)

    def tolist(self) -> list[str]:
        return [self.words[position] for position in self.positions.tolist()]


# Numbers and booleans are floats, NaN when missing. Text and dates are Text.
Cells = Floats | Text


def stored_kind(raw: Raw) -> Kind | None:
    """The kind that a column's type settles, or None if its cells must be read to know."""
    if isinstance(raw, np.ndarray):
        return "boolean" if raw.dtype == bool else "number"
    stored = raw.type.value_type if is_categorical(raw) else raw.type
    if pa.types.is_boolean(stored):
        return "boolean"
    if pa.types.is_integer(stored) or pa.types.is_floating(stored) or pa.types.is_decimal(stored):
        return "number"
    return "date" if pa.types.is_temporal(stored) else None


def is_categorical(raw: Raw) -> bool:
    return isinstance(raw, pa.DictionaryArray)


def as_strings(raw: Raw) -> Array:
    """Each cell as a file would spell it, and null where there is none."""
    array = arrow.from_numpy(raw) if isinstance(raw, np.ndarray) else raw
    if is_categorical(array):
        return as_strings(array.dictionary).take(array.indices)
    if pa.types.is_boolean(array.type):
        return pc.ascii_capitalize(array.cast(STRING))
    if pa.types.is_floating(array.type):
        return pc.if_else(pc.is_nan(array), pa.nulls(len(array), STRING), array.cast(STRING))
    try:
        return array.cast(STRING)
    except pa.ArrowException:  # lists, records and bytes that are not text
        return arrow.from_words(["" if cell is None else str(cell) for cell in array.to_pylist()])


def as_text(raw: Raw) -> Text:
    reusable = is_categorical(raw) and len(raw.dictionary) <= len(raw)
    encoded = raw if reusable else as_strings(raw).dictionary_encode()
    words = [word or "" for word in as_strings(encoded.dictionary).to_pylist()]
    return Text(arrow.to_ints(encoded.indices, null=len(words)), [*words, ""])


def as_numbers(raw: Raw, mark: str | None, boolean: bool) -> tuple[Floats, int | None]:
    """The numbers, and the position of the first cell that is neither a number nor missing."""
    if isinstance(raw, np.ndarray):
        return np.asarray(raw, float), None
    # Decimals go through their digits, which gives the nearest float where Arrow's cast may not.
    if stored_kind(raw) in ("number", "boolean") and not pa.types.is_decimal(raw.type):
        with suppress(pa.ArrowNotImplementedError):
            return arrow.to_floats(raw), None
    if stored_kind(raw) == "date" and raw.null_count < len(raw):
        # A duration would otherwise be read as a count of whatever unit it is stored in.
        return np.full(len(raw), np.nan), int(arrow.to_mask(raw.is_valid()).argmax())
    return parse_numbers(as_strings(raw), "." if stored_kind(raw) else mark, boolean)


def text_marks(
    columns: Mapping[str, Raw], given: str | None = None, comma_is_likely: bool = False
) -> dict[str, str | None]:
    """The decimal mark of each column that is stored as text."""
    if given:
        return dict.fromkeys(columns, given)
    sample = {name: as_strings(raw[:MARK_SAMPLE_ROWS]) for name, raw in columns.items() if not stored_kind(raw)}
    return decimal_marks(sample, comma_is_likely)
