"""Find the row of column names among the titles and notes that people put above a table."""

import re
from collections.abc import Sequence

from gmdh_compile.network.columns import MISSING_WORDS, PADDING
from gmdh_compile.tables.numerals import ANY_NUMERAL

Row = Sequence[str]
HEAD_ROWS = 100
# Wide tables need not be looked at in full.
HEAD_COLUMNS = 200
is_numeral = re.compile(ANY_NUMERAL, re.IGNORECASE).fullmatch


def find_header(head: Sequence[Row]) -> int:
    """The position of the header among a file's first rows, not all of which are blank.

    It is the fullest row above the numbers. Of equally full ones, it is the first after the last blank row.
    """
    stripped = ([cell.strip(PADDING) for cell in row[:HEAD_COLUMNS]] for row in head)
    rows = [{k: cell for k, cell in enumerate(row) if cell} for row in stripped]
    filled = [position for position, row in enumerate(rows) if row] or [0]
    body = [rows[position] for position in filled[len(filled) // 2 :]]
    used = {k for row in body for k in row}
    numeric = {
        k for k in used if 2 * sum(_is_number(row[k]) for row in body if k in row) > sum(k in row for row in body)
    }

    def fullness(position: int) -> int:
        # The first column is often an index without a name, and it is where titles stand.
        return len((rows[position].keys() & used) - {min(used, default=0)})

    def has_words(position: int) -> bool:
        row = rows[position]
        return any(not _is_number(row[k]) and row[k].lower() not in MISSING_WORDS for k in numeric & row.keys())

    fullest = max(map(fullness, filled))
    wide = [position for position in filled if 2 * fullness(position) >= fullest]
    plain = [position for position in wide if numeric and not has_words(position)]
    data = next((position for position in plain if position + 1 in plain), plain[-1] if plain else len(rows))
    # Without numbers to go by, only a row above the first full one can be told from the data.
    limit = data if numeric else next(position for position in wide if fullness(position) == fullest) + 1
    candidates = [position for position in wide if position < limit and (has_words(position) or not numeric)]
    if not candidates:
        return wide[0]
    if not numeric and fullness(wide[0]) + 1 >= fullest > 2:
        return wide[0]
    best = max(map(fullness, candidates))
    candidates = [position for position in candidates if fullness(position) == best]
    gap = max((position for position in range(candidates[-1]) if not rows[position]), default=-1)
    return next(position for position in candidates if position > gap)


def _is_number(cell: str) -> bool:
    return bool(is_numeral(cell))
