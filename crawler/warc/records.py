"""Read the records of a WARC file.

warcio parses their headers. Finding the records is our own, because its iterator hides damage or stops at it.
"""

import base64
import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from warcio.statusandheaders import StatusAndHeadersParser

from crawler.warc.files import Damage, open_archive
from crawler.warc.unpacking import DamageError, Unpacker

MAX_HEAD_BYTES = 1 << 18
MAX_BLOCK_BYTES = 8 << 20
MAX_FAULTS = 1_000
_START = b"WARC/"
_VERSION = re.compile(rb"WARC/\d\.\d+\r?\n")
_parser = StatusAndHeadersParser([], verify=False)


@dataclass(frozen=True, slots=True)
class WarcRecord:
    offset: int | None  # None inside a gzip member, where it cannot be read again.
    headers: dict[str, str]  # By lower-case name.
    block: bytes  # Up to the limit.
    truncated: bool

    def get(self, name: str) -> str:
        """A WARC- header. Some versions of wget put a URL, like an id, in angle brackets."""
        return self.headers.get(f"warc-{name}", "").removeprefix("<").removesuffix(">")


def _read_record(stream: Unpacker) -> WarcRecord:
    offset, head = stream.position(), bytearray(stream.readline(20))
    if not _VERSION.fullmatch(head):
        raise DamageError("no WARC record starts here")
    while (line := stream.readline(MAX_HEAD_BYTES - len(head))).strip():
        head += line
    if not line:
        raise DamageError("the record's header is too long" if len(head) >= MAX_HEAD_BYTES else "the file is cut short")
    headers = {name.lower(): value for name, value in _parser.parse(io.BytesIO(head)).headers}
    length = headers.get("content-length", "")
    if not (length.isdecimal() and len(length) < 20):
        raise DamageError("the record has no length")
    block = stream.read(min(int(length), MAX_BLOCK_BYTES))
    left = int(length) - len(block)
    while left and (skipped := stream.read1(left)):
        left -= len(skipped)
    if left:
        raise DamageError("the file is cut short")
    if stream.readline(4).strip():
        raise DamageError("the record does not end where its length says")
    stream.skip_blank_lines(cross=False)
    truncated = len(block) < int(length) or "warc-truncated" in headers or "warc-segment-number" in headers
    return WarcRecord(offset, headers, block, truncated)


def _fails_its_digest(record: WarcRecord) -> bool:
    """Whether the block differs from its digest. Only responses are tested: wget gives revisits a wrong one."""
    algorithm, _, stated = record.get("block-digest").lower().partition(":")
    if record.truncated or record.get("type") != "response" or algorithm not in ("md5", "sha1", "sha256", "sha512"):
        return False
    found = hashlib.new(algorithm, record.block, usedforsecurity=False).digest()
    spellings = (base64.b32encode(found), base64.b16encode(found), base64.b64encode(found))
    return stated.rstrip("=") not in (spelling.decode().lower().rstrip("=") for spelling in spellings)


def read_records(stream: Unpacker, damage: Damage) -> Iterator[WarcRecord]:
    """Every whole record. A damaged one is reported and skipped, since half a page could pass for a blank one."""
    while True:
        start = None
        try:
            if not stream.skip_blank_lines(cross=True):
                return
            start = stream.member_offset if stream.gzipped else stream.position()
            record = _read_record(stream)
            has_gzip_checksum = stream.gzipped and record.offset is not None
            if not has_gzip_checksum and _fails_its_digest(record):
                place = stream.file_offset if record.offset is None else record.offset
                damage.at(place, "the record does not match its digest, so its page may be garbled")
                record = replace(record, truncated=True)
            yield record
        except DamageError as error:
            start = stream.member_offset if start is None else start
            place = stream.file_offset if stream.gzipped and start == 0 else start
            resumed = stream.recover(start, _START) if damage.count < MAX_FAULTS else None
            damage.at(place, f"{error}; " + (f"going on at {resumed}" if resumed else "nothing after it was read"))
            if not resumed:
                return


def read_record_at(path: Path, offset: int) -> WarcRecord:
    with open_archive(path, offset) as stream:
        stream.skip_blank_lines(cross=True)
        return _read_record(stream)


def is_warc(path: Path) -> bool:
    """Whether it is a WARC file, by its first bytes, or by its name and a later record where those are damaged."""
    with open_archive(path) as stream:
        try:
            if stream.skip_blank_lines(cross=True) and stream.read(len(_START)) == _START:
                return True
        except DamageError:
            return ".warc" in path.suffixes or stream.recover(0, _START) is not None
        return ".warc" in path.suffixes and stream.recover(0, _START + b"1.") is not None
