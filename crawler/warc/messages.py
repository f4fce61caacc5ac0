"""The HTTP response in a WARC record, framed and decoded as the live crawler would have done."""

from typing import NamedTuple

from crawler.core.web import Response
from crawler.http import codings
from crawler.http.client import MAX_BODY_BYTES
from crawler.http.framing import BadHead, ResponseHead, split_head, unframe


class ArchivedMessage(NamedTuple):
    head: ResponseHead
    payload: bytes  # As it was sent: perhaps chunked and compressed.


def parse_message(block: bytes) -> ArchivedMessage | None:
    """None if the block holds no HTTP response."""
    try:
        found = split_head(block, ended=True)
    except BadHead:
        return None
    return ArchivedMessage(*found) if found else None


def to_response(url: str, message: ArchivedMessage, truncated: bool, address: str | None) -> Response:
    head, payload = message
    declared = head.header("content-encoding")
    # Some recorders store the body inflated, under the length that it had when compressed.
    was_inflated = bool(declared) and head.length is not None and len(payload) > head.length
    sent, complete = (payload, True) if was_inflated else unframe(head, payload)
    body, whole = codings.decode(sent, declared, MAX_BODY_BYTES)
    return Response(url, head.status, head.headers, body, truncated or not (complete and whole), address)
