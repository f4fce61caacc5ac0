"""Find files in the shipped dictionaries folder, and in the analyst's own."""

from pathlib import Path

import dictionaries
from crawler.core.errors import InputError

SHIPPED = Path(dictionaries.__file__).parent


def folders(own: Path | None) -> list[Path]:
    """The shipped folder, then the analyst's own. That one has the same layout, and adds to the first."""
    if own is None:
        return [SHIPPED]
    if not own.is_dir():
        raise InputError(f"{own}: no such dictionaries folder")
    return [SHIPPED, own]


def find(pattern: str, own: Path | None) -> list[Path]:
    """The files that match a glob pattern, shipped ones first."""
    return [path for folder in folders(own) for path in sorted(folder.glob(pattern))]
