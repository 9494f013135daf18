"""Rows of totals and averages that a spreadsheet adds to its data. A label is not enough: the sum must fit."""

import re
from collections.abc import Mapping, Sequence
from math import isclose, isfinite

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import PADDING
from gmdh_compile.tables import arrow
from gmdh_compile.tables.arrow import Array
from gmdh_compile.tables.numerals import parse_numbers, trimmed

TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|итого|合计|合計):?", re.IGNORECASE)
AVERAGE = re.compile(r"(average|avg|mean|mittelwert|durchschnitt|moyenne|promedio):?", re.IGNORECASE)
SUBTOTAL_WORDS = ("total", "ergebnis", "summe")
FOOTER_ROWS = 8
# With no label, a sum must have this many terms.
UNLABELLED_TERMS = 10
# Sums are often shown rounded.
TOLERANCE = 1e-3

Marks = Mapping[int, str | None]


def count_data_rows(columns: Sequence[Array], marks: Marks, from_start: bool) -> int:
    """How many rows come before a footer. Unless they are the file's first, a sum covers earlier rows too."""
    length = len(columns[0])
    first = max(2, length - FOOTER_ROWS)
    cells = [[(cell or "").strip(PADDING) for cell in column[first:].to_pylist()] for column in columns]
    rows = dict(enumerate(zip(*cells, strict=True), first))
    totals, averages = ({k for k, row in rows.items() if any(map(kind.fullmatch, row))} for kind in (TOTAL, AVERAGE))
    unlabelled = {k for k, row in rows.items() if from_start and not row[0]}
    if not (suspects := totals | averages | unlabelled):
        return length
    numbers = _numbers(columns, marks)
    means = {k for k in averages if from_start and _holds_averages(columns, numbers, k)}
    for values in numbers:
        for end in sorted(suspects):
            above = values[:end][np.isfinite(values[:end])]
            total, terms = float(above.sum()), np.count_nonzero(above)
            # A total that one large value makes up may just be that value again.
            exceeds = abs(total) / 2 > np.abs(above).max(initial=0)
            sums = totals | (unlabelled if terms >= UNLABELLED_TERMS and exceeds else set())
            if (
                terms > 1
                and total
                and suspects.issuperset(range(end, max(suspects)))
                and (
                    any(_is_near(values[k], total) for k in sums if k >= end)
                    or end in means
                    or (end in totals and not from_start and exceeds and values[end] > total > 0)
                )
            ):
                return end
    return length


def _holds_averages(columns: Sequence[Array], numbers: Sequence[Floats], row: int) -> bool:
    """The word is a common category, and any year is near the mean: so every number must fit, under a new label."""
    if any(arrow.matching(trimmed(column[:row]), AVERAGE.pattern).any() for column in columns):
        return False
    filled = [(values[row], values[:row][np.isfinite(values[:row])]) for values in numbers if isfinite(values[row])]
    return bool(filled) and all(len(above) and _is_near(value, float(above.mean())) for value, above in filled)


def find_subtotal(columns: Sequence[Array], marks: Marks) -> int | None:
    """The first of several rows labelled like "North Total", if it holds the sum of the rows above it."""
    for column in columns:
        text = arrow.joined_bytes(column).lower()
        if any(word.encode() in text for word in SUBTOTAL_WORDS):
            labelled = np.flatnonzero(arrow.matching(column, f".*(?:{'|'.join(SUBTOTAL_WORDS)}).*")).tolist()
            if len(labelled) > 1 and 1 < labelled[0] < labelled[-1] - 1:
                for values in _numbers(columns, marks):
                    above = values[: labelled[0]]
                    if np.count_nonzero(above > 0) > 1 and _is_near(values[labelled[0]], float(np.nansum(above))):
                        return int(labelled[0])
    return None


def _numbers(columns: Sequence[Array], marks: Marks) -> list[Floats]:
    return [parse_numbers(columns[position], mark, boolean=False)[0] for position, mark in marks.items()]


def _is_near(value: float, total: float) -> bool:
    return isfinite(total) and isclose(value, total, rel_tol=TOLERANCE)
