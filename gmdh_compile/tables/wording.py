"""Pieces of one-line messages."""

from collections.abc import Sequence


def quoted(text: str) -> str:
    """Users' text for a one-line message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: Sequence[str], limit: int = 8) -> str:
    more = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(map(quoted, texts[:limit])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
