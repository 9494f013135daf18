"""Numbers as people write them: with a decimal point or comma, thousands separators, and words for a gap."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import BOOLEAN_WORDS, MISSING_WORDS, PADDING
from gmdh_compile.tables import arrow
from gmdh_compile.tables.arrow import Array, pc

SPACERS = " \xa0\u202f'’"
OTHER_MARK = {".": ",", ",": "."}
MISSING = "|".join(MISSING_WORDS).replace("?", r"\?")
# 1,234 could be either a thousand or one and a bit.
AMBIGUOUS, AMBIGUOUS_POINT = (rf"[-+−]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}" for mark in ",.")


def _numeral(mark: str) -> str:
    other = OTHER_MARK[mark]
    # The last form is the Indian one, 12,34,567.
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{SPACERS}][0-9]{{3}})+"
    whole += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    return rf"[-+−]?(?:(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity|nan)"


NUMERAL = {mark: _numeral(mark) for mark in OTHER_MARK}
ANY_NUMERAL = "|".join(NUMERAL.values())


def trimmed(text: Array) -> Array:
    return pc.utf8_trim(text, PADDING)


def parse_numbers(text: Array, mark: str | None, boolean: bool) -> tuple[Floats, int | None]:
    """The numbers, and the position of the first stray cell. With no mark, a point is one and 1,234 is a stray."""
    with suppress(pa.ArrowInvalid):
        if mark != ",":
            return arrow.to_floats(text), None
        if b"." not in arrow.joined_bytes(text):
            return arrow.to_floats(pc.replace_substring(text, ",", ".")), None

    text = trimmed(text)
    numeric = arrow.matching(text, NUMERAL[mark or "."])
    if mark is None:
        numeric &= ~arrow.matching(text, AMBIGUOUS)
    values = np.full(len(text), np.nan)
    values[numeric] = arrow.to_floats(_plain(text.filter(arrow.from_numpy(numeric)), mark or "."))

    others = np.flatnonzero(~numeric & arrow.to_mask(text.is_valid()))
    words = pc.ascii_lower(text.take(arrow.from_numpy(others))).dictionary_encode()
    meanings = dict.fromkeys(MISSING_WORDS, np.nan) | (BOOLEAN_WORDS if boolean else {})
    by_word = np.array([meanings.get(word, np.inf) for word in words.dictionary.to_pylist()], float)
    values[others] = by_word[arrow.to_ints(words.indices, null=0)]
    strays = others[np.isinf(values[others])]
    return values, int(strays[0]) if len(strays) else None


def _plain(numerals: Array, mark: str) -> Array:
    present = arrow.joined_bytes(numerals)
    for old, new in [*((spacer, "") for spacer in OTHER_MARK[mark] + SPACERS), (",", "."), ("−", "-")]:
        if old.encode() in present:
            numerals = pc.replace_substring(numerals, old, new)
    return numerals


def decimal_marks(sample: Mapping[str, Array], comma_is_likely: bool) -> dict[str, str | None]:
    """Each column's decimal mark, from its cells that only one mark can read, or else from the other columns.

    None means that nothing settles it.
    """
    if not any(b"," in arrow.joined_bytes(text) for text in sample.values()):
        return dict.fromkeys(sample, ".")
    own = {name: _own_mark(trimmed(text)) for name, text in sample.items()}
    found = set(own.values()) - {None}
    shared = found.pop() if found == {"."} or (found == {","} and comma_is_likely) else None
    return {name: mark or shared for name, mark in own.items()}


def unclear_points(sample: Mapping[str, Array]) -> dict[str, str]:
    """A cell of each column that mixes 602 with 2.092, unless some column shows what a point means."""
    found = {}
    for name, text in sample.items():
        if b"." in (present := arrow.joined_bytes(text)) or b"," in present:
            if _own_mark(text := trimmed(text)):
                return {}
            pointed, plain = arrow.matching(text, AMBIGUOUS_POINT), arrow.matching(text, "[1-9][0-9]{1,2}")
            if pointed.any() and plain.any():
                found[name] = text[int(pointed.argmax())].as_py()
    return found


def _own_mark(text: Array) -> str | None:
    point, comma = (arrow.matching(text, NUMERAL[mark]) for mark in ".,")
    # A few cells such as "1,2" among words are no evidence.
    if 2 * (point | comma).sum() < len(text) - text.null_count - arrow.matching(text, MISSING).sum():
        return None
    lead = int(point.sum()) - int(comma.sum())
    return "." if lead > 0 else "," if lead < 0 else None


def why_not_a_number(cell: str, mark: str | None) -> str:
    text = trimmed(arrow.from_words([cell]))
    if mark is None and arrow.matching(text, AMBIGUOUS)[0]:
        return "could be read two ways: say --decimal ',' if the comma is a decimal mark, or --decimal '.' if not"
    other = OTHER_MARK[mark or "."]
    if arrow.matching(text, NUMERAL[other])[0]:
        return f"does not have the column's decimal mark: correct the cell, or say --decimal '{other}'"
    advice = "for an input column, fit with --ignore or --categorical (categorical= in Python)"
    return f"is not a number: correct or empty the cell; or, {advice}"
