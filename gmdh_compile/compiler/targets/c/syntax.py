"""Users' text and our numbers as C source."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from gmdh_compile.compiler.options import Precision
from gmdh_compile.compiler.rendering import quote_for_comment
from gmdh_compile.errors import InputError

REAL_TYPES: dict[Precision, str] = {"float64": "double", "float32": "float", "fixed": "int32_t"}
# C99 promises no longer string literal, and -Wpedantic warns of one.
LONGEST_LITERAL = 4095
LONGEST_WORD = 40
LINE_WIDTH = 112


def number(value: float, precision: Precision) -> str:
    if precision == "fixed":
        return str(round(value))
    if precision == "float64":
        return repr(float(value))
    if abs(value) > float(np.finfo(np.float32).max):
        raise InputError(f"the model holds the number {value:g}, which float32 cannot: use --precision float64")
    return str(np.float32(value)) + "f"


def unsigned_type(largest: int) -> str:
    return next(f"uint{bits}_t" for bits in (8, 16, 32) if largest < 2**bits)


def wrapped(items: Iterable[object]) -> list[str]:
    """Lines of an array's initialiser. No item may hold a space."""
    return textwrap.wrap(" ".join(f"{item}," for item in items), LINE_WIDTH, break_on_hyphens=False)


def identifiers(names: Sequence[str]) -> list[str]:
    """A distinct ASCII word for each name, to follow a prefix such as `model_input_`."""
    # The prefix and "names" make the list of names.
    words, taken = [], {"names"}
    for position, name in enumerate(names):
        unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
        word = re.sub("[^A-Za-z0-9]+", "_", unaccented)[:LONGEST_WORD].strip("_") or str(position)
        while word in taken:
            word += f"_{position}"
        words.append(word)
        taken.add(word)
    return words


class Strings:
    """Writes text as UTF-8 in ASCII source, whatever the compiler's own character set."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        # Text too long for a literal: the lines of its array, by the array's name.
        self.arrays: dict[str, list[str]] = {}

    def __call__(self, text: str) -> str:
        if "\0" in text:
            raise InputError(f"C strings cannot hold the NUL character in {quote_for_comment(text)}: remove it")
        encoded = text.encode()
        if len(encoded) > LONGEST_LITERAL:
            name = f"{self._prefix}_long_text_{len(self.arrays)}"
            self.arrays[name] = wrapped(f"'\\{byte:o}'" for byte in encoded + b"\0")
            return name
        # Three octal digits end an escape, where a hexadecimal one would swallow the next letter.
        escaped = re.sub(rb"[^ -~]", lambda found: b"\\%03o" % found[0][0], re.sub(rb'["\\?]', rb"\\\g<0>", encoded))
        return f'"{escaped.decode()}"'
