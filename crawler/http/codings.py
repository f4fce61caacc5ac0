"""Undo content codings, up to a limit, keeping what came before any damage."""

import re

import brotli
import zstandard
from zlib_ng import zlib_ng  # Inflates in half the time of zlib.

GZIP_MAGIC = b"\x1f\x8b"
ACCEPTED = "gzip, deflate, br, zstd"
_MAX_LAYERS = 3
_MAX_MEMBERS = 100
_PIECE = 1024
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_PIECE = 256  # Its decompressor takes no output limit, and four bytes can give 128 KiB.
_ZSTD_WINDOW = 1 << 27
_NAMES = ("gzip", "x-gzip", "deflate", "br", "zstd")
_GZIP = re.compile(rb"(?:\xef\xbb\xbf|\s){0,20}+(?=\x1f\x8b)")  # A script's stray output can come first.
_CONTROLS = bytes(byte for byte in range(1, 32) if byte not in b"\t\n\f\r\x1b")


def decode(body: bytes, codings: str, limit: int) -> tuple[bytes, bool]:
    """The plain bytes, and whether they are whole. Magic numbers overrule the header, which is often wrong."""
    declared = [name for part in codings.lower().split(",") if (name := part.strip()) in _NAMES]
    whole = True
    for _ in range(_MAX_LAYERS):
        coding = declared.pop() if declared else ""
        if gzipped := _GZIP.match(body):
            body, finished = _gunzip(body[gzipped.end() :], limit)
        elif body.startswith(_ZSTD_MAGIC) or (coding == "zstd" and body[1:4] == b"\x2a\x4d\x18"):  # A skippable frame.
            body, finished = _unzstd(body, limit)
        elif coding and body and (undone := _undo(body, coding, limit)):
            body, finished = undone
        else:
            break
        whole = whole and finished
    return body[:limit], whole and len(body) <= limit


def _undo(body: bytes, name: str, limit: int) -> tuple[bytes, bool] | None:
    """By the coding named, or else by the other. None if the bytes are in neither."""
    for undo in (_unbrotli, _undeflate) if name == "br" else (_undeflate, _unbrotli):
        plain, finished = undo(body, limit)
        # Plain text can start like a stream by chance.
        if (plain or len(body) < 10) and (finished or len(plain) >= limit or (plain and is_binary(body))):
            return plain, finished
    return None


def is_binary(body: bytes) -> bool:
    """Whether it starts with more control bytes than text has. Packed data has one in ten."""
    start = body[:512]
    controls = len(start) - len(start.translate(None, _CONTROLS))
    return controls > 1 + len(start) / 40 and start.count(0) < len(start) / 8  # UTF-16 has both.


def _gunzip(data: bytes, limit: int) -> tuple[bytes, bool]:
    plain = b""
    for _ in range(_MAX_MEMBERS):
        member, data, finished = _inflate(data, 31, limit + 1 - len(plain))
        plain += member
        if not finished or len(plain) > limit or not data.startswith(GZIP_MAGIC):
            return plain, finished
    return plain, False


def _undeflate(data: bytes, limit: int) -> tuple[bytes, bool]:
    has_zlib_header = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    plain, _, finished = _inflate(data, 15 if has_zlib_header else -15, limit + 1)
    return plain, finished


def _inflate(data: bytes, form: int, limit: int) -> tuple[bytes, bytes, bool]:
    """The output, the input left over, and whether the stream ended."""
    inflater = zlib_ng.decompressobj(form)
    try:
        return inflater.decompress(data, limit), inflater.unused_data, inflater.eof
    except zlib_ng.error:
        pass
    # An error loses the output of its whole call, so close in on the damage: by pieces, and then by bytes.
    inflater, plain, at = zlib_ng.decompressobj(form), bytearray(), 0
    for step in (_PIECE, 1):
        while at < len(data) and len(plain) < limit:
            before = inflater.copy()
            try:
                plain += inflater.decompress(data[at : at + step], limit - len(plain))
            except zlib_ng.error:
                inflater = before
                break
            at += step
    return bytes(plain), b"", False


def _unzstd(data: bytes, limit: int) -> tuple[bytes, bool]:
    context, plain, at = zstandard.ZstdDecompressor(max_window_size=_ZSTD_WINDOW), bytearray(), 0
    frame = context.decompressobj()
    try:
        while at < len(data) and len(plain) <= limit:
            if frame.eof:
                frame = context.decompressobj()
            piece = data[at : at + _ZSTD_PIECE]
            plain += frame.decompress(piece)
            at += len(piece) - len(frame.unused_data)
            if frame.eof and not data.startswith(_ZSTD_MAGIC, at):
                break
    except zstandard.ZstdError:
        return bytes(plain), False
    return bytes(plain), frame.eof


def _unbrotli(data: bytes, limit: int) -> tuple[bytes, bool]:
    plain, finished, damaged_at = _feed_brotli(data, limit, len(data))
    if damaged_at is not None:  # As with zlib, and junk after the end counts as damage.
        plain, finished, _ = _feed_brotli(data, limit, damaged_at)
    return plain, finished


def _feed_brotli(data: bytes, limit: int, bytewise_from: int) -> tuple[bytes, bool, int | None]:
    """The output, whether the stream ended, and the start of the piece that held an error."""
    decompressor, plain, at = brotli.Decompressor(), bytearray(), 0
    try:
        while at < len(data) and len(plain) <= limit and not decompressor.is_finished():
            piece = data[at : at + (_PIECE if at < bytewise_from else 1)]
            output = decompressor.process(piece, output_buffer_limit=1 << 18)
            while output:
                plain += output
                done = len(plain) > limit or decompressor.is_finished()
                output = b"" if done else decompressor.process(b"", output_buffer_limit=1 << 18)
            at += len(piece)
    except brotli.error:
        return bytes(plain), False, at
    return bytes(plain), decompressor.is_finished(), None
