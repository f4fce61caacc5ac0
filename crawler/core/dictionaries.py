"""Find files in the shipped dictionaries folder, and in the analyst's own."""

import hashlib
from pathlib import Path

import dictionaries
from crawler.core.errors import InputError

SHIPPED = Path(dictionaries.__file__).parent
_SUFFIXES = (".txt", ".toml", ".csv", ".tsv", ".npz", ".gz")
_BINARY = (".npz", ".gz")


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


def digest(own: Path | None, patterns: tuple[str, ...] = ("**/*",)) -> str:
    """A short hash of the names and contents of the matching files, whatever their line ends.

    What editors leave beside a file does not count.
    """
    total = hashlib.sha256()
    for folder in folders(own):
        for path in sorted({path for pattern in patterns for path in folder.glob(pattern)}):
            if path.suffix in _SUFFIXES and not path.name.startswith((".", "~")) and path.is_file():
                total.update(path.relative_to(folder).as_posix().encode(errors="replace") + b"\0")
                content = path.read_bytes()
                total.update(content if path.suffix in _BINARY else content.replace(b"\r\n", b"\n"))
    return total.hexdigest()[:8]
