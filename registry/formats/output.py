"""Where results go: standard output, or a file that is either whole or untouched."""

import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, TextIO

from crawler.core.errors import InputError
from registry.formats.spool import spooled


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """An empty file to fill, which takes the place of `path` only if all goes well."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(b"")
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from error
    try:
        if target.exists():
            shutil.copymode(target, partial)
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def binary_output(path: Path | None, *, spool: bool = False) -> Iterator[BinaryIO]:
    """With `spool`, writing never waits for a slow reader. Open it before the store, so that the store closes first."""
    with _opened(path) as stream, spooled(stream) if spool else nullcontext(stream) as output:
        yield output


@contextmanager
def text_output(path: Path | None, *, spool: bool = False) -> Iterator[TextIO]:
    with binary_output(path, spool=spool) as stream, as_text(stream) as text:
        yield text


@contextmanager
def as_text(stream: BinaryIO) -> Iterator[TextIO]:
    """UTF-8 whatever the locale, with line endings as written."""
    text = io.TextIOWrapper(stream, "utf-8", "replace", newline="")
    try:
        yield text
    finally:
        text.detach()


@contextmanager
def _opened(path: Path | None) -> Iterator[BinaryIO]:
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.is_dir():
        raise InputError(f"{path}: is a folder")
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        with path.open("wb") as device:
            yield device
        return
    with whole_file(path) as partial, partial.open("wb") as file:
        yield file
