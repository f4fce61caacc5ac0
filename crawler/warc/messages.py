"""The HTTP response in a WARC record, as the live crawler would have received it."""

import io
import re
from typing import NamedTuple

from warcio.bufferedreaders import ChunkedDataReader

from crawler.core.web import Response
from crawler.http.client import MAX_BODY_BYTES
from crawler.http.codings import decode
from crawler.warc.records import MAX_HEAD_BYTES, parse_head

_STATUS = re.compile(rb"HTTP/[\d.]{1,3} +(\d{3})\b", re.IGNORECASE)
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,16}[ \t]{0,16}[;\r\n]")
_LAST_CHUNK = re.compile(rb"(?:^|\n)0{1,16}[ \t]{0,16}[;\r\n]")
_MAX_TRAILER_BYTES = 1024


class Message(NamedTuple):
    status: int
    headers: tuple[tuple[str, str], ...]
    payload: bytes  # As it was sent: perhaps chunked and compressed.

    def header(self, name: str) -> str:
        return ", ".join(value for key, value in self.headers if key == name)


def parse_message(block: bytes) -> Message | None:
    """Past any interim response, such as 100 Continue."""
    start = 0
    while status := _STATUS.match(block, start):
        end = _END_OF_HEAD.search(block, start, MAX_HEAD_BYTES)
        if end is None and len(block) > MAX_HEAD_BYTES:
            return None
        head_end = end.end() if end else len(block)
        if int(status[1]) >= 200:
            return Message(int(status[1]), parse_head(block[start:head_end].decode("latin-1")), block[head_end:])
        start = head_end
    return None


def _is_chunked(message: Message) -> bool:
    """Some writers join the chunks and leave the header."""
    return "chunked" in message.header("transfer-encoding").lower() and bool(_CHUNK_SIZE.match(message.payload))


def _broke_off(message: Message) -> bool:
    """wget stores what came before a connection broke, and does not mark it."""
    if _is_chunked(message):
        return not _LAST_CHUNK.search(message.payload[-_MAX_TRAILER_BYTES:])
    length = message.header("content-length")
    return length.isdecimal() and len(length) < 20 and len(message.payload) < int(length)


def to_response(url: str, message: Message, truncated: bool, address: str | None) -> Response:
    payload, truncated = message.payload, truncated or _broke_off(message)
    if _is_chunked(message):
        payload = ChunkedDataReader(io.BytesIO(payload)).read()
    body, whole = decode(payload, message.header("content-encoding"), MAX_BODY_BYTES)
    return Response(url, message.status, message.headers, body, truncated or not whole, address)
