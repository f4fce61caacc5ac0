"""Content sniffing: a response's declared type counts, unless its first bytes plainly say otherwise."""

from crawler.core.web import Response
from crawler.http.codings import is_binary

_SHORT_TEXT_BYTES = 2000
_OTHER_FORMATS = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PK\x03\x04", b"\x28\xb5\x2f\xfd")
_PAGE_TAGS = (b"<!doctype html", b"<html", b"<head>", b"<body")


def is_html(response: Response) -> bool:
    kind, start = (response.header("content-type") or "").lower(), response.body[:1024]
    if start.startswith(_OTHER_FORMATS):
        return False
    if is_binary(start):
        return any(tag in start.lower() for tag in _PAGE_TAGS)
    if "html" in kind or not start.strip():
        return True
    start = start.replace(b"\0", b"").lower().lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if "/" not in kind:
        return b"<" in start
    return start.startswith(b"<") and any(tag in start for tag in _PAGE_TAGS)


def is_short_text(response: Response) -> bool:
    """A few lines of plain text, which is how some servers say that they have no site."""
    kind, body = (response.header("content-type") or "").lower(), response.body
    plain = kind.startswith("text/plain") or "/" not in kind
    return plain and len(body) < _SHORT_TEXT_BYTES and not (response.truncated or is_binary(body))
