"""Columns as CSV text. Arrow's own writer would put every piece of text in quotes."""

import re
from collections.abc import Sequence

from gmdh_compile.tables import arrow
from gmdh_compile.tables.arrow import STRING, Array, pc

# What a spreadsheet would run. Signs alone, as in -1, +44 20 or A-, call nothing.
FORMULA = r"[\t\r\n ]*(?:=|[-+@][\s\S]*(?:[a-z]\(|\|[\s\S]*!))[\s\S]*"
SPECIAL = ',"\r\n'


def csv_rows(columns: Sequence[Array]) -> bytes:
    """Floats get the fewest digits that read back exactly."""
    cells = [_quoted(column) if column.type == STRING else column.cast(STRING) for column in columns]
    lines = pc.binary_join_element_wise(*cells, arrow.word(","), null_handling="replace")
    return arrow.joined_bytes(pc.binary_join_element_wise(lines, arrow.word(""), arrow.word("\n")))


def _quoted(text: Array) -> Array:
    present = arrow.joined_bytes(text)
    if not any(character in present for character in SPECIAL.encode()):
        return text
    quote = arrow.word('"')
    wrapped = pc.binary_join_element_wise(quote, pc.replace_substring(text, '"', '""'), quote, arrow.word(""))
    return pc.if_else(pc.match_substring_regex(text, f"[{SPECIAL}]"), wrapped, text)


def as_plain_text(text: str) -> str:
    return f"'{text}" if re.fullmatch(FORMULA, text, re.IGNORECASE) else text


def has_formula(text: Array) -> bool:
    present = arrow.joined_bytes(text)
    return any(character in present for character in b"=(|") and bool(arrow.matching(text, FORMULA).any())
