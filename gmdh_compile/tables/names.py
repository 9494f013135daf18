"""Match names and categories across letter case and padding."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import PADDING
from gmdh_compile.tables.wording import listed, quoted


def fold(text: str) -> str:
    """What spellings share that differ only in letter case, padding, line ends or how accents are stored."""
    return unicodedata.normalize("NFC", text.strip(PADDING).casefold()).replace("\r\n", "\n")


def alike(name: str, names: Sequence[str]) -> list[str]:
    """The names that are exactly this one, or else those that fold as it does."""
    key = fold(name)
    return [own for own in names if own == name] or [own for own in names if fold(own) == key]


def match_names(wanted: Iterable[str], names: Sequence[str], advice: str = "") -> dict[str, str]:
    """The table's own spelling of each wanted name."""
    wanted, counts = list(wanted), Counter(names)
    spellings = {name: name for name in wanted if counts.get(name) == 1}
    unclaimed: dict[str, list[str]] = {}
    for own in names if len(spellings) < len(wanted) else ():
        if own not in spellings:
            unclaimed.setdefault(fold(own), []).append(own)
    for name in wanted:
        matches = [] if name in spellings else unclaimed.pop(fold(name), [])
        if len(matches) > 1:
            raise InputError(f"the table has {len(matches)} columns named {quoted(name)}: rename all but one{advice}")
        if matches:
            spellings[name] = matches[0]
    if absent := [name for name in wanted if name not in spellings]:
        raise InputError(_absence(absent, names, {key: own[0] for key, own in unclaimed.items()}, advice))
    return spellings


def _absence(absent: list[str], names: Sequence[str], unclaimed: dict[str, str], advice: str) -> str:
    problem = f"the table has no column{'s' * (len(absent) > 1)} {listed(absent)}"
    if len(absent) == 1 and (close := get_close_matches(fold(absent[0]), unclaimed, 1)):
        return f"{problem}; did you mean {quoted(unclaimed[close[0]])}?"
    return f"{problem}; it has {listed(names)}{advice}"
