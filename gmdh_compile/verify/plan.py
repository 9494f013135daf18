"""Which code a verification runs: the user's files where there are any, and fresh exports otherwise."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from gmdh_compile.compiler.export import SUFFIXES
from gmdh_compile.compiler.options import ExportOptions, TargetName, options_by_target
from gmdh_compile.compiler.rendering import read_options_marker


@dataclass(frozen=True)
class Subject:
    """One target's code, to be run on one engine."""

    target: TargetName
    options: ExportOptions
    # The user's files by name. Without them, the code is exported fresh.
    found: dict[str, bytes] | None = None
    # Why the user's files cannot be run.
    fault: str = ""
    database_url: str | None = None


def plan(
    targets: Iterable[TargetName], options: ExportOptions, folder: Path | None, database_url: str | None
) -> Iterator[Subject]:
    for target, wanted in options_by_target(targets, options).items():
        found = _find(target, wanted, folder) if folder else None
        if target == "sql":
            yield from _by_dialect(found, wanted, database_url)
            continue
        if found:
            yield found
        if not found or wanted.precision not in ("float64", found.options.precision):
            yield Subject(target, wanted)


def _find(target: TargetName, wanted: ExportOptions, folder: Path) -> Subject | None:
    paths = [folder / f"{wanted.name}{suffix}" for suffix in SUFFIXES[target]]
    found = {path.name: path.read_bytes() for path in paths if path.is_file()}
    if not found:
        return None
    if absent := [path.name for path in paths if path.name not in found]:
        return Subject(target, wanted, found, f"{absent[0]} is missing")
    # A file without the marker may be somebody's own program, so it is never run.
    options = read_options_marker(found[paths[0].name])
    if options is None:
        return Subject(target, wanted, found, f"{paths[0].name} is damaged, or was not written by gmdh-compile")
    if options.name != wanted.name:
        return Subject(target, wanted, found, f"{paths[0].name} was exported under the name {options.name!r}")
    return Subject(target, options, found)


def _by_dialect(found: Subject | None, wanted: ExportOptions, database_url: str | None) -> Iterator[Subject]:
    if database_url:
        from gmdh_compile.verify.engines.sql import dialect_of

        dialects = [dialect_of(database_url)]
    elif wanted.dialect != "sqlite":
        dialects = [wanted.dialect]
    elif found and found.options.dialect != "sqlite":
        dialects = []
    else:
        dialects = ["sqlite", "duckdb"]
    if found:
        yield replace(found, database_url=database_url if found.options.dialect in dialects else None)
    for dialect in dialects:
        if not found or dialect != found.options.dialect:
            yield Subject("sql", replace(wanted, dialect=dialect), database_url=database_url)
