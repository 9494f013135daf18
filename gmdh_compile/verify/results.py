"""What a verification found, as data and as a table."""

from typing import Literal

from msgspec import Struct

from gmdh_compile.compiler.options import Precision, TargetName

HEADINGS = ("target", "code", "engine", "result", "largest difference", "labels that differ", "size", "per row")
TEXT_COLUMNS = 4


class Check(Struct, frozen=True):
    """One target's code on one engine. The figures are None where the code did not run."""

    target: TargetName
    precision: Precision
    # The name of the user's file that was checked, or None for a fresh export.
    file: str | None
    engine: str
    status: Literal["passed", "failed", "not checked"]
    # Why it did not pass.
    reason: str = ""
    # In the target's units, or in probability. Infinite if the code gave NaN or NULL.
    difference: float | None = None
    labels_differing: int | None = None
    # In bytes: object code for C, the file otherwise.
    size: int | None = None
    seconds_per_row: float | None = None

    @property
    def title(self) -> str:
        return self.target if self.precision == "float64" else f"{self.target} {self.precision}"

    def cells(self) -> tuple[str, ...]:
        """Text for each of HEADINGS."""
        return (
            self.title,
            self.file or "fresh export",
            self.engine,
            self.status,
            "-" if self.difference is None else f"{self.difference:.2g}",
            "-" if self.labels_differing is None else f"{self.labels_differing:,}",
            "-" if self.size is None else f"{self.size / 1000:,.1f} kB",
            "-" if self.seconds_per_row is None else _duration(self.seconds_per_row),
        )


def _duration(seconds: float) -> str:
    return f"{seconds * 1e9:.0f} ns" if seconds < 1e-6 else f"{seconds * 1e6:,.1f} us"


class Verification(Struct, frozen=True):
    checks: tuple[Check, ...]
    # The user's rows that were scored, out of `table_rows`, and the edge rows added to them.
    rows: int
    table_rows: int
    edge_rows: int
    # Where the checked files were found, if any were.
    folder: str | None = None

    @property
    def passed(self) -> bool:
        """Nothing failed, and something was checked."""
        statuses = {check.status for check in self.checks}
        return "passed" in statuses and "failed" not in statuses

    @property
    def summary(self) -> str:
        """What was compared, and on which rows."""
        code = "freshly exported code" if self.folder is None else f"the files in {self.folder}"
        rows = "all" if self.rows == self.table_rows else f"a seeded sample of {self.rows:,} of the"
        return f"Compared {code} with predict on {rows} {self.table_rows:,} rows and on {self.edge_rows:,} edge rows."

    def __str__(self) -> str:
        rows = [HEADINGS, *(check.cells() for check in self.checks)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        layout = "  ".join(f"{{:{'<' if k < TEXT_COLUMNS else '>'}{width}}}" for k, width in enumerate(widths))
        reasons = [f"{check.title} {check.status}: {check.reason}" for check in self.checks if check.reason]
        return "\n".join([self.summary, *(layout.format(*row) for row in rows), *reasons])

    def __repr__(self) -> str:
        # A notebook or prompt shows the result of `model.verify(X)` by its repr.
        return str(self)
