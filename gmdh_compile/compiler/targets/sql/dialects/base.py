"""What the dialects share. Methods take and return pieces of SQL."""

import math
import string
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from gmdh_compile.network.columns import PADDING

# For engines whose own cast reads other text, such as "12abc" or "-", as a number. It is matched in lower case.
NUMBER_PATTERN = "^[+-]?(([0-9]+[.]?[0-9]*|[.][0-9]+)(e[+-]?[0-9]+)?|inf|infinity)$"
_PADDING_RUN = "[" + "".join(f"\\x{{{ord(char):x}}}" for char in PADDING) + "]+"
PADDING_PATTERN = f"^{_PADDING_RUN}|{_PADDING_RUN}$"
# A CASE tries its branches in turn, so a longer one is split in two levels.
MAX_BRANCHES = 64
# SQLite allows a function 127.
MAX_ARGUMENTS = 100
ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True)
class Select:
    name: str
    carried: list[str]
    computed: dict[str, str]
    join: str = ""


@dataclass(frozen=True)
class Chain:
    """SELECTs that each read the one before. The first reads the table, and `results` read the last."""

    table: str
    keys: dict[str, str]
    selects: list[Select]
    results: list[str]
    # Unused names, for a relation and for a column.
    spare_relation: str
    spare_column: str

    @property
    def result_names(self) -> list[str]:
        return [f"{self.spare_column}r{k}" for k in range(len(self.results))]


@dataclass(frozen=True)
class Outermost:
    """The text before the outermost SELECT, what it selects from, and how it reads the keys and the results."""

    before: str
    source: str
    keys: list[str]
    results: list[str]


class Dialect(ABC):
    title: str
    # How its command-line client runs a file.
    client: str

    quote = '"'
    double_type = "DOUBLE"
    integer_type = "INTEGER"
    least, greatest, log = "least", "greatest", "ln"
    max_columns: float = math.inf
    max_stages: float = math.inf
    raises_on_underflow = False
    # What `sealed` needs beside the last stage.
    sealing_join = ""

    # Names and literals

    def identifier(self, name: str) -> str:
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def fold(self, name: str) -> str:
        """Names with the same fold are one name to the engine."""
        return name.translate(ASCII_LOWER)

    def flaw_in_name(self, name: str) -> str | None:
        if not name:
            return "it is empty"
        return "it has a NUL character" if "\0" in name else None

    def flaw_in_heading(self, name: str) -> str | None:
        return self.flaw_in_name(name)

    def flaw_in_text(self, text: str) -> str | None:
        return None

    def string(self, text: str) -> str:
        """Unprintable characters are spelled out, because clients and editors change line ends."""
        runs = ("".join(run) for _, run in groupby(text, str.isprintable))
        pieces = ["'" + run.replace("'", "''") + "'" if run.isprintable() else self.characters(run) for run in runs]
        return f"({' || '.join(pieces)})" if len(pieces) > 1 else "".join(pieces) or "''"

    def characters(self, run: str) -> str:
        return f"({' || '.join(f'chr({ord(char)})' for char in run)})"

    def number(self, value: float) -> str:
        # Without an exponent it would be a decimal.
        text = repr(value).removesuffix(".0")
        return text if "e" in text else f"{text}e0"

    # Cells

    def double(self, value: str) -> str:
        return f"CAST({value} AS {self.double_type})"

    @abstractmethod
    def text(self, cell: str) -> str:
        """A cell of any type as text that compares exactly, whatever the column's collation."""

    def trim(self, text: str) -> str:
        return f"trim({text}, {self.string(PADDING)})"

    def using(self, value: str, body: Callable[[str], str]) -> str:
        """An expression that mentions a value many times."""
        return body(value)

    @abstractmethod
    def is_boolean(self, cell: str) -> str:
        """Whether a cell has the type in which the engine stores booleans."""

    @abstractmethod
    def plain_number(self, cell: str, zero_to_one: bool) -> tuple[str, str]:
        """A cheap test that a cell is a number and no NaN, and its value. A column of 0 to 1 may be a boolean."""

    def parse_number(self, word: str, complaint: str) -> str:
        """The number that trimmed, lower-case text spells, or else an error."""
        return self.double(word)

    # Tables of constants

    def by_text(self, text: str, codes: Mapping[str, int], otherwise: str) -> str:
        def case(spellings: Iterable[str]) -> str:
            return f"CASE {text} {' '.join(f'WHEN {self.string(s)} THEN {codes[s]}' for s in spellings)} END"

        if len(codes) <= MAX_BRANCHES:
            return f"coalesce({case(codes)}, {otherwise})"
        # Ranges would depend on the database's encoding; the last characters do not.
        by_ending = defaultdict(list)
        for spelling in codes:
            by_ending[spelling[-2:]].append(spelling)
        branches = (f"WHEN {self.string(ending)} THEN {case(group)}" for ending, group in by_ending.items())
        return f"coalesce(CASE {self.ending(text)} {' '.join(branches)} END, {otherwise})"

    def ending(self, text: str) -> str:
        return f"right({text}, 2)"

    def by_number(self, value: str, codes: Mapping[float, int], otherwise: str) -> str:
        return f"coalesce({self._search(value, [(key, str(code)) for key, code in codes.items()])}, {otherwise})"

    def entry(self, table: Sequence[float], code: str) -> str:
        return self._search(code, [(float(k), self.number(value)) for k, value in enumerate(table)])

    def _search(self, value: str, ascending: list[tuple[float, str]]) -> str:
        if len(ascending) <= MAX_BRANCHES:
            return f"CASE {value} {' '.join(f'WHEN {self.number(key)} THEN {then}' for key, then in ascending)} END"
        size = math.isqrt(len(ascending))
        groups = (ascending[start : start + size] for start in range(0, len(ascending), size))
        branches = (f"WHEN {value} <= {self.number(g[-1][0])} THEN {self._search(value, g)}" for g in groups)
        return f"CASE {' '.join(branches)} END"

    # The shape of the query

    def barrier(self, n_columns: int) -> str:
        """What ends a stage, to stop the planner from pasting its expressions into each of their readers."""
        return ""

    def sealed(self, result: str) -> str:
        """Hides how a result is made. A filter on it would be pasted into every stage, and multiply at each."""
        return result

    def common_tables(self, selects: Sequence[Select], table: str | None, keys: Mapping[str, str]) -> str:
        """The WITH clause. With no table, the first SELECT reads the current row of an outer query."""
        parts, source = [], table
        for select in selects:
            first = select is selects[0]
            carried = [*([] if first else keys), *select.carried]
            computed = {**(keys if first else {}), **select.computed}
            lines = [*([", ".join(carried)] if carried else []), *(f"{sql} AS {n}" for n, sql in computed.items())]
            tail = f"FROM {source}{select.join}" * bool(source) + self.barrier(len(carried) + len(computed))
            parts.append(f"{select.name} AS (SELECT\n  " + ",\n  ".join(lines) + f"\n{tail.lstrip()})")
            source = select.name
        return "WITH " + ",\n".join(parts) + "\n"

    def chain(self, chain: Chain) -> Outermost:
        results = dict(zip(chain.result_names, map(self.sealed, chain.results), strict=True))
        last = Select(chain.spare_relation, [], results, self.sealing_join)
        before = self.common_tables([*chain.selects, last], chain.table, chain.keys)
        return Outermost(before, last.name, list(chain.keys), chain.result_names)

    def settings(self, query: str) -> list[str]:
        """Statements that must run before this query."""
        return []


def few(arguments: Sequence[str]) -> Iterator[Sequence[str]]:
    """The arguments in groups that one call can take."""
    return (arguments[start : start + MAX_ARGUMENTS] for start in range(0, len(arguments), MAX_ARGUMENTS))
