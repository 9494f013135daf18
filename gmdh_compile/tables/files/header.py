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
    """The position of the header among a file's first rows.

    It is the fullest row of words above the numbers. Of equally full ones, it is the first after the last blank row.
    """
    rows = [{k: text for k, cell in enumerate(row[:HEAD_COLUMNS]) if (text := cell.strip(PADDING))} for row in head]
    filled = [row for row in rows if row]
    body = filled[len(filled) // 2 :]
    used = {k for row in body for k in row}
    numeric = {k for k in used if sum(1 if is_numeral(row[k]) else -1 for row in body if _has_value(row, k)) > 0}
    # The first column does not count: it is where titles stand, and often an index without a name.
    fullness = [len((row.keys() & used) - {min(used)}) if row else -1 for row in rows]
    fullest = max(fullness)
    if not numeric:
        return fullness.index(fullest)

    wide = [position for position, count in enumerate(fullness) if 2 * count >= fullest]
    worded = [p for p in wide if any(_has_value(rows[p], k) and not is_numeral(rows[p][k]) for k in numeric)]
    plain = [position for position in wide if position not in worded]
    numbers_start = next((position for position in plain if position + 1 in plain), len(rows))
    candidates = [position for position in worded if position < numbers_start] or wide[:1]
    best = max(fullness[position] for position in candidates)
    candidates = [position for position in candidates if fullness[position] == best]
    last = next((position for position in candidates if position + 1 in plain), candidates[0])
    gap = max((position for position in range(last) if not rows[position]), default=-1)
    return next(position for position in candidates if position > gap)


def _has_value(row: dict[int, str], column: int) -> bool:
    return row.get(column, "").lower() not in MISSING_WORDS
