"""From the bytes of a page to UTF-8: the HTML encoding rules, overruled where the bytes prove a declaration wrong."""

import codecs
import re
import unicodedata

import chardetng_py
import webencodings

from crawler.parsing.walk import is_utf8

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Browsers look in the first 1,024 bytes, then start again if a declaration comes later in the head.
_DECLARATION_BYTES = 65_536
_DETECTOR_BYTES = 8_192
_LABEL = re.compile(rb"""(?:charset|encoding)\s{0,9}=[\s"']{0,9}([\w:.-]{1,40})""", re.I)
_DECLARING_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|(<meta[\s/][^<>]{0,500}|\A<\?xml[^<>]{0,200})", re.I | re.S)
_QUOTED = re.compile(rb"""'[^']*+'|"[^"]*+\"""")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_C1_CONTROL = re.compile("[\x80-\x9f]")
_ACCENT_IN_WORD = re.compile(rb"[\xc0-\xff](?<=[A-Za-z]{2}.)(?![\x80-\xff])")
_SELF_CLOSED = re.compile(rb"<(script|title|textarea|iframe|style|a)((?:\s[^<>]{0,1000})?)/>")
_LATIN = ("cp1250", "cp1254", "cp1257", "cp1258", "iso8859-2", "iso8859-4", "iso8859-13")
_ASCII = bytes(range(128))
# The standard means these supersets where Python's codec of the same name is narrower.
_WIDER = {"shift_jis": "cp932", "euc-kr": "cp949", "gbk": "gb18030", "big5": "big5hkscs", "x-user-defined": "cp1252"}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


codecs.register_error("stray-windows-1252", _as_windows_1252)


def to_utf8(body: bytes, content_type: str = "") -> bytes:
    """The page as valid UTF-8, with no byte order mark and no NUL."""
    html = _recode(body, content_type)
    # A browser reads this type as XML. To an HTML parser, all that follows <script/> is script.
    return _SELF_CLOSED.sub(rb"<\1\2></\1>", html) if "xhtml" in content_type else html


def _recode(body: bytes, content_type: str) -> bytes:
    if wide := _wide_encoding(body):
        return _decode(body, wide).removeprefix("\ufeff").replace("\0", "").encode()
    marked = body.startswith(codecs.BOM_UTF8)
    body = body.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"")
    if body.isascii():
        japanese = b"\x1b" in body and "iso2022_jp" in _declared(body, content_type)
        return _decode(body, "iso2022_jp").encode() if japanese else body
    # Other encodings almost never make valid UTF-8 by chance, so this outranks any declaration.
    if is_utf8(body):
        return body
    try:
        return body[: codecs.utf_8_decode(body, "strict", False)[1]]  # Its last character may be cut in half.
    except UnicodeDecodeError:
        pass
    if marked or _mostly_utf8(body):
        return _decode(body, "utf-8", "stray-windows-1252").encode()
    text = _decode(body, _legacy_encoding(body, _declared(body, content_type)))
    # No page means these controls: they are Windows' quotes and dashes, under an ISO label.
    return _C1_CONTROL.sub(lambda control: control[0].encode("latin-1").decode("cp1252", "ignore"), text).encode()


def query_encoding(body: bytes, content_type: str = "") -> str:
    """The codec in which a browser encodes the queries of this page's links."""
    if body.startswith(codecs.BOM_UTF8) or _wide_encoding(body):
        return "utf-8"
    if not body.isascii():
        return "utf-8" if _mostly_utf8(body) else _legacy_encoding(body, _declared(body, content_type))
    label = _LABEL.search(content_type.encode("latin-1", "replace")) or _LABEL.search(body, 0, _DECLARATION_BYTES)
    if label and label[1].lower().startswith(b"utf"):
        return "utf-8"
    return next(iter(_declared(body, content_type)), "cp1252")


def header_text(value: str) -> str:
    """A header that arrived as Latin-1, read as UTF-8 if that is what it is."""
    return value.encode("latin-1", "replace").decode("utf-8", "stray-windows-1252")


def _decode(body: bytes, encoding: str, errors: str = "replace") -> str:
    """Leaves out a last character that was cut in half."""
    try:
        return codecs.getincrementaldecoder(encoding)(errors).decode(body, final=False)
    except UnicodeError:  # A stateful decoder gives up on an escape sequence that never ends.
        return body.decode(encoding, errors)


def _wide_encoding(body: bytes) -> str | None:
    for mark, name in _MARKS[1:]:
        if body.startswith(mark):
            return name
    start = body[:512]
    if b"\0" not in start or b"<" not in start:
        return None
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) < max(even, odd) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _mostly_utf8(body: bytes) -> bool:
    """True of a UTF-8 page with a few bytes pasted in from an older one."""
    text = body.decode("utf-8", "replace")
    bad = text.count("\ufffd")
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    return good > 2 * bad or (good >= bad and b"\xc3" in body and not bad > 50)


def _declared(body: bytes, content_type: str) -> list[str]:
    """The codecs named by the header and then by the page."""
    tags = filter(_declares, _DECLARING_TAG.findall(body, 0, _DECLARATION_BYTES))
    places = [content_type.encode("latin-1", "replace"), *tags]
    labels = (match[1].decode() for place in places if (match := _LABEL.search(place)))
    encodings = (encoding for label in labels if (encoding := webencodings.lookup(label)))
    return [
        _WIDER.get(encoding.name, encoding.codec_info.name)
        for encoding in encodings
        if not encoding.name.startswith(("utf-", "replacement", "hz-", "iso-2022-kr"))
    ]


def _declares(tag: bytes) -> bool:
    """A charset inside `content` counts only under http-equiv: a description may speak of one."""
    names = _QUOTED.sub(b"", tag).lower()
    return b"charset" in names or names.startswith(b"<?") or (b"http-equiv" in names and b"content-type" in tag.lower())


def _legacy_encoding(body: bytes, declared: list[str]) -> str:
    # Latin-1 is what servers and editors say when nobody chose, so any other declaration weighs more.
    if chosen := next((name for name in declared if name != "cp1252"), None):
        return "cp1252" if _is_misnamed(body, chosen) else chosen
    first = _NOT_ASCII.search(body)
    start = max(0, first.start() - 100) if first else 0
    detector = chardetng_py.EncodingDetector()
    detector.feed(body[start : start + _DETECTOR_BYTES], last=False)
    guess = webencodings.lookup(name := detector.guess(tld=None, allow_utf8=False))
    guessed: str = _WIDER.get(guess.name, guess.codec_info.name) if guess else name
    # A few accents are too little to tell one Latin alphabet from another.
    enough = len(body.translate(None, _ASCII)) >= (40 if declared else 8)
    return guessed if enough and not (declared and guessed in _LATIN) else "cp1252"


def _is_misnamed(body: bytes, encoding: str) -> bool:
    """Whether a page said to be in another script has its few odd bytes within Latin words, as accents are."""
    if unicodedata.name(_decode(b"\xe8\xe8", encoding)[:1] or " ", "").startswith("LATIN"):
        return False
    odd = len(body.translate(None, _ASCII))
    return odd < len(body) / 10 and 5 * len(_ACCENT_IN_WORD.findall(body)) >= 2 * odd
