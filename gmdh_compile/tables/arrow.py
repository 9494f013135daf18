"""Move values between NumPy and Arrow through their buffers.

Arrow's own conversions import pandas wherever it is installed, which would slow the start of every command.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute

from gmdh_compile.arrays import Floats, Ints, Mask

Array = Any
# Arrow generates its compute functions on import, so a type checker cannot see them.
pc: Any = pyarrow.compute
STRING = pa.large_string()


def _values(array: Array, dtype: type) -> Any:
    return np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))[array.offset :]


def to_mask(array: Array) -> Mask:
    """Nulls are false."""
    known = pc.and_kleene(array, array.is_valid()) if array.null_count else array
    return np.asarray(_values(known.cast(pa.uint8()), np.bool_))


def to_floats(array: Array) -> Floats:
    """Nulls are NaN. Raises ArrowInvalid for text that is not a plain number."""
    values = _values(array.cast(pa.float64(), safe=False), np.float64)
    return np.asarray(np.where(to_mask(array.is_valid()), values, np.nan) if array.null_count else values)


def to_ints(array: Array, null: int) -> Ints:
    values = _values(array.cast(pa.int64()), np.int64)
    return np.asarray(np.where(to_mask(array.is_valid()), values, null) if array.null_count else values)


def from_numpy(values: Any) -> Array:
    """Booleans or numbers."""
    if values.dtype == bool:
        return from_numpy(values.astype(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def from_words(words: Sequence[str]) -> Array:
    """Empty words are null."""
    encoded = [word.encode(errors="replace") for word in words]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    valid = np.packbits(np.diff(offsets) > 0, bitorder="little")
    return pa.Array.from_buffers(STRING, len(words), list(map(pa.py_buffer, (valid, offsets, b"".join(encoded)))))


def word(text: str) -> Any:
    """A scalar that is not null even when it is empty."""
    data = text.encode()
    offsets = np.array([0, len(data)], np.int64)
    return pa.Array.from_buffers(STRING, 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])[0]


def joined_bytes(text: Array) -> bytes:
    """The cells of a string array, end to end."""
    offsets = np.frombuffer(text.buffers()[1], np.int64)
    return bytes(memoryview(text.buffers()[2] or b"")[offsets[text.offset] : offsets[text.offset + len(text)]])


def matching(text: Array, pattern: str) -> Mask:
    """Which cells match the whole pattern, in any letter case."""
    return to_mask(pc.match_substring_regex(text, f"^(?:{pattern})$", ignore_case=True))


def whole(column: Any) -> Array:
    """One contiguous array, also for a column that comes in chunks."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 0:
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays(column.chunks)
