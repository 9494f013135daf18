"""Every name in a query. The user's are checked against what the engine can represent, and ours avoid them."""

import re
from collections.abc import Callable, Iterable

from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.compiler.targets.sql.dialects import DIALECTS
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import ClassTarget, TextCategories
from gmdh_compile.network.model import Model


class Names:
    def __init__(self, model: Model, options: ExportOptions) -> None:
        self._dialect = dialect = DIALECTS[options.dialect]
        columns, target = model.network.columns, model.network.target
        labels = target.labels if isinstance(target, ClassTarget) else ()
        self.outputs = ("prediction", *(f"probability_{label}" for label in labels), "unfamiliar")
        identifiers = [c.name for c in model.training.left_out if c.identifier and c.name.strip()]
        # From each kept column's name in the table to its name in the result.
        self.kept = self._rename(identifiers if options.keep is None else options.keep)
        self.table = _path(options.table, options.schema)
        self.view = _path(options.view, options.schema) if options.view else ()
        if len(self.view) == 1:
            self.view = self.table[:-1] + self.view

        read = [*(column.name for column in columns), *self.kept]
        self._check(read, dialect.flaw_in_name, "column", "rename it in the table, and fit again")
        headings = [*self.kept.values(), *self.outputs]
        self._check(headings, dialect.flaw_in_heading, "result column", "rename the class or the kept column")
        for name in self.table + self.view:
            self._check([name], dialect.flaw_in_name, "table, schema or view", "choose another name")
        if self.view and list(map(dialect.fold, self.view)) == list(map(dialect.fold, self.table)):
            raise InputError(f"the view {options.view!r} has the name of the table that it reads: choose another")
        categories = [text for c in columns if isinstance(c, TextCategories) for text in c.codes]
        for text in (*categories, *map(str, labels)):
            if flaw := dialect.flaw_in_text(text):
                raise InputError(f"{dialect.title} cannot hold the category or class {text!r}: {flaw}")

        # Some engines let an alias hide a column or a table, so ours take a suffix that no name of the user's has.
        theirs = [*read, *self.table, *self.view]
        taken = {found[1] for name in theirs if (found := re.match(r"(?i)[kstv]\d*(_*)(\.|\Z)", name))}
        self._suffix = min({"_" * n for n in range(len(taken) + 1)} - taken)

    def _rename(self, keep: Iterable[str]) -> dict[str, str]:
        """A kept column gives way to an output of the same name."""
        fold, kept = self._dialect.fold, {name: name for name in keep}
        outputs = set(map(fold, self.outputs))
        for name in kept:
            while fold(kept[name]) in outputs or (kept[name] != name and kept[name] in kept):
                kept[name] = f"input_{kept[name]}"
        return kept

    def _check(self, names: Iterable[str], flaw_in: Callable[[str], str | None], role: str, remedy: str) -> None:
        dialect, seen = self._dialect, dict[str, str]()
        for name in names:
            if flaw := flaw_in(name):
                raise InputError(f"{dialect.title} cannot name a {role} {name!r}, since {flaw}: {remedy}")
            if (other := seen.setdefault(dialect.fold(name), name)) != name:
                raise InputError(f"{dialect.title} cannot tell the {role} {name!r} from {other!r}: {remedy}")

    def own(self, letter: str, number: int | None = None) -> str:
        """One of our aliases: t for the table, s for a stage, v for a value and k for a kept column."""
        return f"{letter}{'' if number is None else number}{self._suffix}"

    def cell(self, column: str) -> str:
        # Unless it is qualified, SQLite reads the name of an absent column as a string.
        return f"{self.own('t')}.{self._dialect.identifier(column)}"

    def _qualified(self, path: tuple[str, ...]) -> str:
        return ".".join(map(self._dialect.identifier, path))

    @property
    def source(self) -> str:
        return f"{self._qualified(self.table)} AS {self.own('t')}"

    @property
    def create_view(self) -> str | None:
        # Never OR REPLACE: on ClickHouse that would drop a table of the same name.
        return f"CREATE VIEW {self._qualified(self.view)} AS" if self.view else None


def _path(name: str, schema: str | None) -> tuple[str, ...]:
    """`sales.orders` is a table in a schema, unless the schema is given apart: then the dot is part of the name."""
    return (schema, name) if schema else tuple(name.split("."))
