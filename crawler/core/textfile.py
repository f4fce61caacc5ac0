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
from itertools import chain
from pathlib import Path
from typing import Any, cast

import chardet

from crawler.core.errors import InputError

STANDARD_INPUT = Path("-")
MAX_LINE_CHARACTERS = 1_000_000
MAX_WHOLE_FILE_CHARACTERS = 20_000_000
MAX_KEY_PARTS = 100
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"?|'[^']*+'?""")
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_KEY_PARTS}}}")
_BLOCK_BYTES = 1 << 18
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Which ASCII character stands where says nothing of these encodings, and chardet takes `BMW.it` for a bitmap.
_MASK_ASCII = bytes.maketrans(bytes(range(1, 128)), b"a" * 127)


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


def encoding_of(block: bytes) -> str | None:
    """None if the bytes are not text."""
    return chardet.detect(block.translate(_MASK_ASCII), include_encodings=_ENCODINGS, max_bytes=1 << 20)["encoding"]


def _decoded_blocks(stream: io.BufferedReader, path: Path) -> Iterator[str]:
    """The text in pieces. A list can be ASCII for a million lines before one block shows its encoding."""
    while block := stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES):
        if (encoding := encoding_of(block)) is None:
            raise InputError(f"{path}: not a text file")
        if encoding == "ascii":
            yield block.decode(encoding)
        else:
            yield from codecs.iterdecode(
                chain([block], iter(lambda: stream.read(_BLOCK_BYTES), b"")), encoding, "replace"
            )


def decoded_lines(stream: io.BufferedReader, path: Path) -> Iterator[str]:
    """Each line of an open file, without its line ending."""
    newlines, rest, count = io.IncrementalNewlineDecoder(None, translate=True), "", 0
    for text in _decoded_blocks(stream, path):
        *lines, rest = (rest + newlines.decode(text)).split("\n")
        # A block is shorter than the limit, so only a line that spans blocks can pass it.
        if len(lines[0] if lines else rest) > MAX_LINE_CHARACTERS:
            raise InputError(f"{path}, line {count + 1}: longer than {MAX_LINE_CHARACTERS:,} characters")
        count += len(lines)
        yield from lines
    if newlines.decode("", final=True) or rest:
        yield rest


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line with its number, as a stream."""
    with open_bytes(path) as stream:
        yield from enumerate(decoded_lines(stream, path), 1)


def read_entries(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not empty, trimmed. A comment runs from a `#` at the start or after a space."""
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
