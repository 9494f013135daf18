"""The tables with which C turns text into an input's value, and that value into a category's code."""

from dataclasses import dataclass, field
from decimal import Decimal

from gmdh_compile.compiler.options import Precision
from gmdh_compile.compiler.targets.c.syntax import number
from gmdh_compile.compiler.targets.c.units import Unit
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import BOOLEAN_WORDS, MISSING_WORDS, Column, NumericCategories, TextCategories


@dataclass
class Categories:
    # Each input's kind, its number of levels, and where they start in `levels`.
    inputs: list[tuple[str, int, int]] = field(default_factory=list)
    # The values of numeric categories and booleans, as literals.
    levels: list[str] = field(default_factory=list)
    # Input, text and code, in the order of C's binary search. A word that means missing has the code after the last.
    words: list[tuple[int, str, int]] = field(default_factory=list)

    @property
    def kinds(self) -> set[str]:
        return {kind for kind, _, _ in self.inputs} - {"number"}

    @property
    def largest(self) -> int:
        return max(len(self.inputs), len(self.levels), len(self.words))


def numeral(value: float) -> str:
    """The one spelling to which the generated code reduces every way of writing a number: 2.50 is 25e-001."""
    sign, digits, exponent = Decimal(repr(value)).normalize().as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent:+04}" if value else "0"


def categories(
    columns: tuple[Column, ...], held: tuple[Column, ...], units: tuple[Unit, ...], precision: Precision
) -> Categories:
    """`held` are the same columns in the units that C holds them in."""
    result = Categories()
    for position, (column, stored, unit) in enumerate(zip(columns, held, units, strict=True)):
        values: tuple[float, ...] = ()
        if isinstance(column, TextCategories):
            kind, count, codes = "text", len(column.levels), column.codes
        elif isinstance(column, NumericCategories) and isinstance(stored, NumericCategories):
            kind, count, values = "numeric", len(column.levels), stored.levels
            codes = _numerals(column.levels)
        elif not isinstance(column, NumericCategories) and column.boolean:
            kind, count, values = "boolean", 2, (0.0, unit.scale)
            codes = _numerals((0.0, 1.0))
        else:
            kind, count, codes = "number", 0, {}
        literals = [number(value, precision) for value in values]
        if len(set(literals)) < len(literals):
            raise InputError(
                f"the categories of {column.name!r} are too close together for --precision {precision}: "
                "use float64, or give them as text"
            )
        result.inputs.append((kind, count, len(result.levels)))
        result.levels += literals
        result.words += [(position, word, codes[word]) for word in sorted(codes, key=str.encode)]
    return result


def _numerals(levels: tuple[float, ...]) -> dict[str, int]:
    codes = {numeral(level): code for code, level in enumerate(levels)}
    codes |= {word: levels.index(value) for word, value in BOOLEAN_WORDS.items() if value in levels}
    return codes | {word: len(levels) for word in MISSING_WORDS if word}
