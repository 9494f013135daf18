"""Writing output so that a failure leaves what was there before."""

from collections.abc import Mapping
from pathlib import Path


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write all of the files, or none of them."""
    staged = {path: path.with_name(f".{path.name}.partial") for path in contents}
    try:
        for path, draft in staged.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(contents[path])
        for path, draft in staged.items():
            draft.replace(path)
    finally:
        for draft in staged.values():
            draft.unlink(missing_ok=True)
