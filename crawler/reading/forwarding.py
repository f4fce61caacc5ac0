"""The ways on from a page that are not plain links: refreshes, script redirects, frames, and links hidden in script."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.reading.addresses import absolute, host_of, same_site
from crawler.reading.head import MAX_TAGS, Head, is_inside, tidy
from crawler.reading.scripts import MAX_SCRIPT_CHARACTERS, Runs, script_targets
from crawler.site import Link

LITTLE_TEXT_WORDS = 100  # A page with more is a page in its own right, whatever its scripts do.
MAX_REFRESH_SECONDS = 30
MAX_FRAMES = 8
MAX_HIDDEN_LINKS = 200
_FEW_LINKS = 5

_REFRESH = re.compile(r"\A\s*+([\d.]++)(?=[\s;,]|\Z)\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*)", re.I | re.S | re.A)
_QUOTED = r"""\s{0,9}\\?["']([^"'\s<>\\]{1,500})\\?["'](?!\s{0,9}\+)"""
_NAVIGATION = re.compile(
    rf"(?:location(?:\.href)?\s{{0,9}}=|location\.(?:replace|assign)\s?\(|open\s?\(|navigate\s?\(){_QUOTED}"
)
_PAGE_FILE = re.compile(
    r"""["']([^"'\s<>\\+]{1,300}?\.(?:s?html?|php|aspx?|jsp|cfm)(?:\?[^"'\s<>\\]{0,200})?)\\?["']"""
)
_OPTION_URL = re.compile(r"\A(?:https?://|\.{0,2}/)\S+|\A[^\s?]+\.(?:s?html?|php|aspx?|jsp|cfm)(?:\?\S*)?")
# A search of the tree costs ten times one of the bytes, so a selector is used only where its word occurs.
_HANDLERS = {
    b"onclick": "[onclick]",
    b"data-href": "[data-href]",
    b"javascript:": '[href^="javascript:" i]',
    b"onchange": "select[onchange]",
}
_FULL_SIZE = re.compile(r"height\s{0,3}:\s{0,3}(?:9\d|100)(?:%|d?vh)|position\s{0,3}:\s{0,3}(?:fixed|absolute)")
_HIDDEN = re.compile(r"display\s{0,3}:\s{0,3}none|visibility\s{0,3}:\s{0,3}hidden|(?<![-\w])(?:width|height): ?[01]\b")
_EMBEDS = (
    "youtube",
    "youtu.be",
    "vimeo.com",
    "/maps",
    "maps.",
    "openstreetmap",
    "googletagmanager",
    "/plugins/",
    "captcha",
)


def parse_refresh(content: str) -> tuple[float, str] | None:
    """Seconds and reference, by the HTML standard's rules for a refresh. The reference is empty for a reload."""
    if not (match := _REFRESH.match(content)):
        return None
    reference = match[2].strip()
    if reference[:1] in ("'", '"'):
        reference = reference[1:].partition(reference[0])[0]
    return float(match[1].partition(".")[0] or 0), reference


def find_forward(tree: LexborHTMLParser, head: Head, url: str, words: int, has_links: bool) -> str | None:
    """Where a browser ends up in place of this page."""
    url = url.partition("#")[0]
    # A browser obeys the first refresh that it can parse, and no other.
    seconds, reference = next(filter(None, map(parse_refresh, head.refreshes)), (0, ""))
    refresh = absolute(head.base, reference) if seconds <= MAX_REFRESH_SECONDS else None
    refresh = None if refresh == url else refresh
    if words > LITTLE_TEXT_WORDS:
        return refresh if seconds <= 1 else None
    sources = [node.text() for node in head.scripts]
    if tree.body is not None:
        sources.append(tree.body.attributes.get("onload") or "")
    source = "\n;".join(text for text in sources if len(text) <= MAX_SCRIPT_CHARACTERS)
    if refresh or "location" not in source:
        return refresh
    targets = [(absolute(head.base, target), runs) for target, runs in script_targets(source, url)]
    certain = [target for target, runs in targets if runs is Runs.ALWAYS and target and target != url]
    possible = [target for target, runs in targets if runs is Runs.MAYBE and target and target != url]
    if certain:
        return certain[-1]
    # A page with nothing else to offer exists to choose by language or screen, and its last branch is the default.
    return possible[-1] if possible and words < 10 and not has_links else None


def find_frames(tree: LexborHTMLParser, base: str, url: str, words: int) -> tuple[str, ...]:
    """The frames of a frameset, or the inline frames of a page that is only their wrapper."""
    nodes = tree.tags("frame")
    if not nodes and words <= LITTLE_TEXT_WORDS:
        nodes = [node for node in tree.tags("iframe")[:MAX_TAGS] if _holds_content(node, base, url, words)]
    sources = (absolute(base, node.attributes.get("src")) for node in nodes[:MAX_TAGS])
    return tuple(dict.fromkeys(source for source in sources if source and source != url))[:MAX_FRAMES]


def _holds_content(node: LexborNode, base: str, url: str, words: int) -> bool:
    attributes = node.attributes
    source, style = absolute(base, attributes.get("src")), (attributes.get("style") or "").lower()
    if not source or any(mark in source for mark in _EMBEDS) or is_inside(node, "noscript"):
        return False
    if (
        "hidden" in attributes
        or _HIDDEN.search(style)
        or {attributes.get("width"), attributes.get("height")} & {"0", "1"}
    ):
        return False
    full_size = attributes.get("height") == "100%" or bool(_FULL_SIZE.search(style))
    return words < 5 or (words <= 30 and (full_size or same_site(host_of(source), host_of(url))))


def hidden_links(tree: LexborHTMLParser, html: bytes, head: Head, known: tuple[Link, ...]) -> list[Link]:
    """Links that only a script follows, and that are not among the known ones."""
    seen = {link.url for link in known}
    links: list[Link] = []
    for reference, node in _hidden_references(tree, html, head, len(seen) < _FEW_LINKS):
        if (url := absolute(head.base, reference)) and url not in seen and not reference.startswith("#"):
            seen.add(url)
            links.append(Link(url, tidy(node.text() or node.attributes.get("value"), 100) if node else ""))
            if len(links) == MAX_HIDDEN_LINKS:
                break
    return links


def _hidden_references(
    tree: LexborHTMLParser, html: bytes, head: Head, few_links: bool
) -> Iterator[tuple[str, LexborNode | None]]:
    lower = html.lower()
    selectors = ",".join(selector for word, selector in _HANDLERS.items() if word in lower)
    for node in tree.css(selectors)[: MAX_HIDDEN_LINKS * 2] if selectors else ():
        attributes = node.attributes
        if node.tag == "select":
            for option in node.css("option")[:MAX_HIDDEN_LINKS]:
                if _OPTION_URL.fullmatch(value := (option.attributes.get("value") or "").strip()[:500]):
                    yield value, option
            continue
        if _OPTION_URL.fullmatch(value := (attributes.get("data-href") or "")[:500]):
            yield value, node
        href = attributes.get("href") or ""
        code = f"{attributes.get('onclick') or ''};{unquote(href) if href[:11].lower() == 'javascript:' else ''}"[
            :2_000
        ]
        if "." in code or "/" in code:
            yield from ((reference, node) for reference in _NAVIGATION.findall(code) or _PAGE_FILE.findall(code))
    # Where a page has its own menu, what its scripts name is mostly not a page.
    for script in head.scripts if few_links else ():
        if len(code := script.text()) <= MAX_SCRIPT_CHARACTERS:
            if "location" in code or "window.open" in code:
                yield from ((found, None) for found in _NAVIGATION.findall(code) if "/" in found or "." in found)
            if ".htm" in code or "href=" in code:
                yield from ((found, None) for found in _PAGE_FILE.findall(code) if "//" not in found)
