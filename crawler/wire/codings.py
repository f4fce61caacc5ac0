"""Undo content codings, up to a limit, keeping what came before any damage."""

import zlib

import brotli

GZIP_MAGIC = b"\x1f\x8b"
ACCEPTED = "gzip, deflate, br"
_MAX_LAYERS = 3
_MAX_MEMBERS = 100
_PIECE = 1024


def decode(body: bytes, codings: str, limit: int) -> tuple[bytes, bool]:
    """The plain bytes, and whether they are whole. The bytes are believed before the header, which often lies."""
    declared = [name for part in codings.lower().split(",") if (name := part.strip()) in ("br", "deflate")]
    whole = True
    for _ in range(_MAX_LAYERS):
        if body.startswith(GZIP_MAGIC):
            body, finished = _gunzip(body, limit)
        elif declared and body:
            plain, finished = _unbrotli(body, limit) if declared.pop() == "br" else _undeflate(body, limit)
            if not finished and len(plain) < limit and (not plain or body[:64].lstrip().startswith(b"<")):
                break
            body = plain
        else:
            break
        whole = whole and finished
    return body[:limit], whole and len(body) <= limit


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
    inflater = zlib.decompressobj(form)
    try:
        return inflater.decompress(data, limit), inflater.unused_data, inflater.eof
    except zlib.error:
        pass
    # An error loses the output of its whole call, so close in on the damage: by pieces, and then by bytes.
    inflater, plain, at = zlib.decompressobj(form), bytearray(), 0
    for step in (_PIECE, 1):
        while at < len(data) and len(plain) < limit:
            before = inflater.copy()
            try:
                plain += inflater.decompress(data[at : at + step], limit - len(plain))
            except zlib.error:
                inflater = before
                break
            at += step
    return bytes(plain), b"", False


def _unbrotli(data: bytes, limit: int) -> tuple[bytes, bool]:
    decompressor, plain = brotli.Decompressor(), bytearray()
    try:
        for at in range(0, len(data), _PIECE):
            piece = data[at : at + _PIECE]
            while output := decompressor.process(piece, output_buffer_limit=1 << 18):
                plain += output
                piece = b""
                if len(plain) > limit or decompressor.is_finished():
                    return bytes(plain), decompressor.is_finished()
    except brotli.error:
        return bytes(plain), False
    return bytes(plain), decompressor.is_finished()
