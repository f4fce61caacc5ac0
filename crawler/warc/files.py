"""Open an archive's file, and report what is damaged in it."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import cast

from crawler.core.errors import InputError
from crawler.core.textfile import STANDARD_INPUT
from crawler.warc.unpacking import GZIP_MARK, Unpacker

MAX_WARNINGS_A_FILE = 10


@contextmanager
def open_archive(path: Path, offset: int = 0) -> Iterator[Unpacker]:
    try:
        opened = nullcontext(cast("io.BufferedReader", sys.stdin.buffer)) if path == STANDARD_INPUT else path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from error
    with opened as file:
        yield Unpacker(file, file.peek(2)[:2] == GZIP_MARK[:2], offset)


class Damage:
    """Counts the faults of one file, and warns of the first few."""

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self.path, self._warn, self.count = path, warn, 0

    def at(self, offset: int, cause: str) -> None:
        self.count += 1
        if self.count <= MAX_WARNINGS_A_FILE:
            self._warn(f"{self.path}, offset {offset}: {cause}")

    def sum_up(self) -> None:
        if self.count > MAX_WARNINGS_A_FILE:
            self._warn(f"{self.path}: {self.count - MAX_WARNINGS_A_FILE:,} more faults")
