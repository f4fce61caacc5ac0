"""Read a text file however it was saved: any usual encoding or line ending, gzipped, or on standard input."""

import codecs
import gzip
import io
import re
import sys
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

from crawler.core.errors import InputError

STANDARD_INPUT = Path("-")
MAX_LINE_CHARACTERS = 1_000_000
MAX_WHOLE_FILE_CHARACTERS = 20_000_000
MAX_KEY_PARTS = 100
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"?|'[^']*+'?""")
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_KEY_PARTS}}}")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


# A streamed file can be ASCII for a million lines before it shows its encoding, so each bad byte is judged alone.
codecs.register_error("windows-1252-fallback", _as_windows_1252)


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """The file's bytes, unpacked if it is gzipped. `-` is standard input."""
    try:
        with ExitStack() as stack:
            if path == STANDARD_INPUT:
                stream = cast("io.BufferedReader", sys.stdin.buffer)
            else:
                stream = stack.enter_context(path.open("rb"))
            if stream.peek(2)[:2] == b"\x1f\x8b":
                stream = io.BufferedReader(cast("Any", stack.enter_context(gzip.open(stream))))
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: damaged gzip file ({error})") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from error


def _encoding(start: bytes, path: Path) -> str:
    for mark, name in _MARKS:
        if start.startswith(mark):
            return name
    if b"\0" not in start:
        return "utf-8-sig"
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 3 and min(even, odd) < len(start) / 20:
        return "utf-16-be" if even > odd else "utf-16-le"
    raise InputError(f"{path}: not a text file")


def decoded_lines(stream: io.BufferedReader, path: Path) -> Iterator[str]:
    """Each line of an open file, without its line ending."""
    encoding = _encoding(stream.peek(4096)[:4096], path)
    errors = "windows-1252-fallback" if encoding == "utf-8-sig" else "replace"
    text = io.TextIOWrapper(cast("BinaryIO", stream), encoding, errors)
    try:
        number = 0
        while line := text.readline(MAX_LINE_CHARACTERS + 1):
            number += 1
            line = line.removesuffix("\n")
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(f"{path}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters")
            yield line
    finally:
        if not stream.closed:
            text.detach()


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line with its number, as a stream."""
    with open_bytes(path) as stream:
        yield from enumerate(decoded_lines(stream, path), 1)


def read_entries(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that say something, trimmed. A comment runs from a `#` at the start or after a space."""
    for number, line in read_lines(path):
        entry = f" {line}".replace("\t#", " #").partition(" #")[0].strip().strip("\ufeff\x1a")
        if entry:
            yield number, entry


def read_text(path: Path) -> str:
    lines, size = [], 0
    for _, line in read_lines(path):
        size += len(line) + 1
        if size > MAX_WHOLE_FILE_CHARACTERS:
            raise InputError(f"{path}: longer than {MAX_WHOLE_FILE_CHARACTERS:,} characters")
        lines.append(line)
    return "\n".join(lines)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    for number, line in enumerate(text.split("\n"), 1):
        # The parser's time grows with the square of a key's depth.
        if line.count(".") > MAX_KEY_PARTS and _DEEP_KEY.search(_QUOTED.sub("q", line)):
            raise InputError(f"{path}, line {number}: a key has more than {MAX_KEY_PARTS} parts")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hints = {"Invalid value": "text needs quotes", "Unescaped": "put text with a backslash in single quotes"}
        hint = next((f"; {hint}" for start, hint in hints.items() if str(error).startswith(start)), "")
        raise InputError(f"{path}: {error}{hint}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: a number is too long, or brackets are nested too deep") from error
