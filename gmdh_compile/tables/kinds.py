"""Decide what a column of text cells holds, from a tally of all of them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from gmdh_compile.network.columns import BOOLEAN_WORDS
from gmdh_compile.tables import arrow
from gmdh_compile.tables.arrow import Array, pc
from gmdh_compile.tables.cells import Kind, Raw, as_strings
from gmdh_compile.tables.numerals import ANY_NUMERAL, MISSING, trimmed

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",
        r"\d\d?[-/.]\d\d?[-/.]\d{4}",
        r"\d\d?/\d\d?/\d\d",
        r"\d\d[-.]\d\d[-.]\d\d",
        r"(?:19|20)\d\d-(?:0\d|1[012])",
        rf"\d\d?[- ]{_MONTH}[- ]\d\d(?:\d\d)?",
        rf"{_MONTH} \d\d?,? \d{{4}}",
    ]
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|[-+]\d\d(?::?\d\d)?))?"
DATE = rf"(?:{_DAY})(?:(?:t|,? ){_TIME})?|{_TIME}"
ZERO_PADDED = r"0\d+"
# $12, 12 %, 12 kg, 1.5kg, (12) and 12-: quantities that generated code could not read, and no set of categories.
_SIGN, _ANY = "[$€£¥₹%°]", f"(?:{ANY_NUMERAL})"
WITH_UNIT = rf"-?{_SIGN}\pZ?{_ANY}|{_ANY}(?:\pZ?{_SIGN}\pL?|\pZ\pL{{1,5}}|-)|\d+[.,]\d+\pL{{1,3}}|\({_SIGN}?{_ANY}\)"

# More distinct numbers than this are measurements rather than codes.
FEW_NUMBERS = 12
FEW_WORDS = 5
STRAY_SHARE = 0.05


@dataclass(frozen=True)
class Tally:
    """Counts of the cells that are not missing, and up to a few of their distinct spellings."""

    numbers: int = 0
    with_unit: int = 0
    booleans: int = 0
    dates: int = 0
    words: int = 0
    zero_padded: bool = False
    fractional: bool = False
    some_numbers: frozenset[str] = frozenset()
    some_words: frozenset[str] = frozenset()

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.numbers + other.numbers,
            self.with_unit + other.with_unit,
            self.booleans + other.booleans,
            self.dates + other.dates,
            self.words + other.words,
            self.zero_padded or other.zero_padded,
            self.fractional or other.fractional,
            frozenset(sorted(self.some_numbers | other.some_numbers)[: FEW_NUMBERS + 1]),
            frozenset(sorted(self.some_words | other.some_words)[: FEW_WORDS + 1]),
        )

    def kind(self, codes: bool) -> Kind:
        """A number or boolean column may hold strays. Reading it then reports them."""
        total = self.numbers + self.with_unit + self.booleans + self.dates + self.words

        if codes and total not in (self.numbers, self.booleans):
            return "text"

        def nearly_all(count: int) -> bool:
            return total - count <= max(STRAY_SHARE * total, 1 if count > 1 else 0)

        if (
            self.booleans
            and not self.words
            and self.some_numbers <= {"0", "1"}
            and nearly_all(self.booleans + self.numbers)
        ):
            return "boolean"
        if 2 * self.dates > total:
            return "date"
        if self.zero_padded and not self.fractional:
            return "text"
        measured = len(self.some_numbers) > FEW_NUMBERS
        if nearly_all(self.numbers + self.with_unit * measured):
            return "number"
        # Whole numbers among many different words, as on tickets, are codes.
        mostly_decimals = self.fractional and 2 * self.numbers > total
        return "number" if measured and (mostly_decimals or len(self.some_words) <= FEW_WORDS) else "text"


def tally(raw: Raw) -> Tally:
    text = as_strings(raw)
    with suppress(pa.ArrowInvalid):
        # A failing cast is slow, so a few cells go first.
        arrow.to_floats(text[:16])
        return _tally_plain_numbers(text)

    counted = pc.value_counts(trimmed(text).drop_null())
    words, counts = counted.field("values"), arrow.to_ints(counted.field("counts"), null=0)
    rest = ~arrow.matching(words, MISSING)
    forms = []
    for pattern in (ANY_NUMERAL, WITH_UNIT, "|".join(BOOLEAN_WORDS), DATE):
        forms.append(rest & arrow.matching(words, pattern) if rest.any() else rest)
        rest = rest & ~forms[-1]
    numbers, with_unit, booleans, dates = forms
    quantities = words.filter(arrow.from_numpy(numbers | with_unit))
    return Tally(
        numbers=int(counts[numbers].sum()),
        with_unit=int(counts[with_unit].sum()),
        booleans=int(counts[booleans].sum()),
        dates=int(counts[dates].sum()),
        words=int(counts[rest].sum()),
        zero_padded=bool(arrow.matching(quantities, ZERO_PADDED).any()),
        fractional=bool(arrow.matching(quantities, r".*[.,].*").any()),
        some_numbers=frozenset(quantities[: FEW_NUMBERS + 1].to_pylist()),
        some_words=frozenset(words.filter(arrow.from_numpy(rest))[: FEW_WORDS + 1].to_pylist()),
    )


def _tally_plain_numbers(text: Array) -> Tally:
    known = ~np.isnan(arrow.to_floats(text))
    fractional = b"." in arrow.joined_bytes(text)
    zero_padded = not fractional and arrow.matching(text.filter(pc.starts_with(text, "0")).unique(), ZERO_PADDED).any()
    numbers = text if known.all() else text.filter(arrow.from_numpy(known))
    distinct = numbers[:64].unique()
    distinct = distinct if len(distinct) > FEW_NUMBERS else numbers.unique()
    some = frozenset(distinct[: FEW_NUMBERS + 1].to_pylist())
    return Tally(len(numbers), zero_padded=bool(zero_padded), fractional=fractional, some_numbers=some)
