"""Read CDX and CDXJ indexes as a stream."""

import codecs
from collections.abc import Iterator

import msgspec

from crawler.core.errors import InputError
from crawler.core.textfile import encoding_of
from crawler.warc.captures import Capture, parse_time, url_text
from crawler.warc.files import Damage
from crawler.warc.unpacking import DamageError, Unpacker

MAX_LINE_BYTES = 100_000
MAX_LINES_BEFORE_A_CAPTURE = 20
_LEAST_FIELDS = 7  # As the Wayback Machine's server gives them. Up to there the 9- and 11-field forms are the same.
_USUAL_COLUMNS = (2, 1, 3, 4)  # Of the URL, time, media type and status, which a header calls a, b, m and s.


class _Json(msgspec.Struct, gc=False):
    url: str = ""
    mime: str | None = None
    status: str | int | None = None
    # OpenWayback's names for the same.
    uri: str = ""
    mct: str | None = None
    hsc: str | int | None = None


_decode_json = msgspec.json.Decoder(_Json).decode


def _blocks(stream: Unpacker) -> Iterator[bytes]:
    """The file's bytes, with UTF-8 for UTF-16 where a Windows shell saved it."""
    block = stream.read1()
    if (encoding := encoding_of(block) or "").lower().startswith("utf-16"):
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        while block:
            yield decoder.decode(block).encode()
            block = stream.read1()
    while block:
        yield block
        block = stream.read1()


def _lines(stream: Unpacker, damage: Damage) -> Iterator[bytes]:
    """Each line with its ending. One past the limit comes in pieces."""
    while True:
        rest = b""
        try:
            for block in _blocks(stream):
                lines = (rest + block).splitlines(keepends=True)
                rest = lines.pop() if lines and len(lines[-1]) <= MAX_LINE_BYTES else b""
                yield from lines
        except DamageError as error:
            if rest.endswith(b"\n"):
                yield rest
            offset = stream.file_offset
            resumed = stream.recover(stream.member_offset, b"")
            damage.at(offset, f"{error}; " + (f"going on at {resumed}" if resumed else "nothing after it was read"))
            if resumed:
                continue
        else:
            yield rest
        return


class _Layout:
    def __init__(self) -> None:
        self.columns, self.least_fields, self.declared = _USUAL_COLUMNS, _LEAST_FIELDS, False

    def declare(self, letters: list[str], damage: Damage) -> None:
        if missing := [letter for letter in "abms" if letter not in letters]:
            raise InputError(f"{damage.path}: the CDX header lacks the field {missing[0]!r}")
        url, time, media_type, status = map(letters.index, "abms")
        self.columns, self.declared = (url, time, media_type, status), True
        self.least_fields = max(*self.columns, min(len(letters), _LEAST_FIELDS) - 1) + 1

    def parse(self, line: str) -> Capture:
        fields = line.split() if len(line) <= MAX_LINE_BYTES else []
        if len(fields) > 2 and (fields[2][0] == "{" or (len(fields) > 3 and fields[3][0] == "{")):
            entry = _decode_json(line[line.index("{", len(fields[0])) :])
            if not (entry.url or entry.uri):
                raise ValueError(line)
            media_type, status = entry.mime or entry.mct or "-", str(entry.status or entry.hsc or "-")
            return entry.url or entry.uri, parse_time(fields[1]), media_type, status
        url, time, media, code = self.columns
        if len(fields) < self.least_fields or not (fields[code].lstrip("-").isdecimal() or fields[code] == "-"):
            raise ValueError(line)
        return fields[url], parse_time(fields[time]), fields[media], fields[code]


def read_cdx(stream: Unpacker, damage: Damage) -> Iterator[Capture]:
    """The captures that can be read. A file with neither a header nor a capture near its start is refused."""
    layout, offset, found, previous = _Layout(), 0, False, ""
    bad: list[int] = []  # Offsets of unreadable lines, held back until the file is known to be an index.
    where = " of the unpacked text" if stream.gzipped else ""
    for raw in _lines(stream, damage):
        start, offset = offset, offset + len(raw)
        line = url_text(raw)
        try:
            capture = layout.parse(line)
        except (ValueError, RecursionError):
            capture, words = None, line.strip("\ufeff\x1a").split()
            if words[:1] == ["CDX"] and len(words) > 2 and all(len(word) == 1 for word in words[1:]):
                layout.declare(words[1:], damage)
            elif start == 0 and line.startswith("WARC/"):
                raise InputError(f"{damage.path}: a WARC is read twice, so it cannot come from a pipe") from None
            elif words and words[0][0] not in "!@#":
                bad.append(start)
        if capture:
            found = True
            if raw[-1] not in b"\r\n" and "{" not in line and len(line.split()) < len(previous.split()):
                damage.at(offset, "the file is cut short")
            previous = line
            yield capture
        if bad and (found or layout.declared):
            for place in bad:
                damage.at(place, f"the line at that offset{where} is not a capture, and was skipped")
            bad.clear()
        elif len(bad) > MAX_LINES_BEFORE_A_CAPTURE:
            break
    if not (found or layout.declared or (damage.count and not bad)):
        raise InputError(f"{damage.path}: {'not a WARC, CDX or CDXJ file' if offset else 'the file is empty'}")
