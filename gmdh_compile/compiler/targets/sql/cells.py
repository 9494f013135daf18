"""The raw-value rule in SQL: from a cell of any type to a number (NULL when missing) or a category's code."""

from gmdh_compile.compiler.targets.sql.dialects.base import Dialect
from gmdh_compile.network.columns import (
    BOOLEAN_WORDS,
    MISSING_WORDS,
    Column,
    NumberColumn,
    NumericCategories,
    TextCategories,
)

# How a boolean prints, and the categories that it stands for. DuckDB's CSV reader, for one, makes booleans of them.
BOOLEAN_SPELLINGS = {"('true', '1')": ("true", "t", "yes", "y"), "('false', '0')": ("false", "f", "no", "n")}


def read_cell(column: Column, cell: str, dialect: Dialect) -> str:
    if isinstance(column, TextCategories):
        return _text_code(column, cell, dialect)
    if isinstance(column, NumberColumn):
        return _number(cell, dialect, column.name, column.boolean, (column.low, column.high) == (0, 1))
    return _number(cell, dialect, column.name, False, set(column.levels) <= {0, 1})


def numeric_code(column: NumericCategories, value: str, dialect: Dialect) -> str:
    codes = {level: code for code, level in enumerate(column.levels)}
    otherwise = f"CASE WHEN {value} IS NULL THEN {column.missing_code} ELSE {column.unseen_code} END"
    return dialect.double(dialect.by_number(value, codes, otherwise))


def _number(cell: str, dialect: Dialect, name: str, boolean_words: bool, zero_to_one: bool) -> str:
    """The first branch takes ordinary cells, so that only gaps and text pay for the rest."""
    # A NaN with its sign bit set prints as -nan.
    gaps = ", ".join(map(dialect.string, (*MISSING_WORDS, "-nan")))
    meanings = BOOLEAN_WORDS if boolean_words else {}
    complaint = dialect.string(f"text that is not a number in the column {name!r}")

    def from_text(word: str) -> str:
        known = "".join(f" WHEN {word} = '{text}' THEN {dialect.number(value)}" for text, value in meanings.items())
        return f"CASE WHEN {word} IN ({gaps}) THEN NULL{known} ELSE {dialect.parse_number(word, complaint)} END"

    plain, value = dialect.plain_number(cell, zero_to_one)
    other = dialect.using(f"lower({dialect.trim(dialect.text(cell))})", from_text)
    return f"CASE WHEN {plain} THEN {value} WHEN {cell} IS NOT NULL THEN\n    {other} END"


def _text_code(column: TextCategories, cell: str, dialect: Dialect) -> str:
    text, codes = dialect.text(cell), column.codes
    branches = [f"WHEN {cell} IS NULL OR {dialect.trim(text)} = '' THEN {column.missing_code}"]
    for printed, spellings in BOOLEAN_SPELLINGS.items():
        if meant := [code for spelling, code in codes.items() if spelling.lower() in spellings]:
            branches.append(f"WHEN {dialect.is_boolean(cell)} AND {text} IN {printed} THEN {meant[0]}")
    return dialect.double(dialect.by_text(text, codes, f"CASE {' '.join(branches)} ELSE {column.unseen_code} END"))
