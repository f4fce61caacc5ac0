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
MAX_NOTICE_SECONDS = 120  # The same, on a page that is only a notice.
MAX_FRAMES = 8
MAX_HIDDEN_LINKS = 200
MAX_MENU_SCRIPTS = 2
_FEW_LINKS = 5
_NOTICE_WORDS = 30
_BARE_WORDS = 10

_REFRESH = re.compile(r"\A\s*+([\d.]++)(?=[\s;,]|\Z)\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*)", re.I | re.S | re.A)
_QUOTED = r"""\s{0,9}\\?["']([^"'\s<>\\]{1,500})\\?["'](?!\s{0,9}\+)"""
_NAVIGATION = re.compile(
    rf"(?:location(?:\.href)?\s{{0,9}}=|location\.(?:replace|assign)\s?\(|open\s?\(|navigate\s?\(){_QUOTED}"
)
_PAGE_FILE = re.compile(
    r"""["']([^"'\s<>\\+]{1,300}?\.(?:s?html?|php|aspx?|jsp|cfm)(?:\?[^"'\s<>\\]{0,200})?)\\?["']"""
)
_PATH_ARGUMENT = re.compile(r"""\(\s?["']((?:https?:/|\.{0,2})/[^"'\s<>\\]{1,300})["']\s?[,)]""")
_WRITTEN = re.compile(
    r"""<(?:a|area|i?frame)\s[^<>]{0,200}?\b(?:href|src)=\\?["']([^"'\s<>\\+]{1,300})\\?["'](?!\s?\+)""", re.I
)
_MENU_SCRIPT = re.compile(r"(?:menu|nav|header)[\w-]{0,20}\.js(?:\?|\Z)", re.I)
_IN_ITALIAN = re.compile(r"[/_=-]it(?:a|aliano)?(?:[/._-]|\Z)", re.I)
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
    patience = MAX_REFRESH_SECONDS if words > _NOTICE_WORDS else MAX_NOTICE_SECONDS
    refresh = absolute(head.base, reference) if seconds <= patience else None
    refresh = None if refresh == url else refresh
    if words > LITTLE_TEXT_WORDS:
        return refresh if seconds <= 1 else None
    sources = [node.text() for node in head.scripts]
    if tree.body is not None:
        sources.append(tree.body.attributes.get("onload") or "")
    source = "\n;".join(text for text in sources if len(text) <= MAX_SCRIPT_CHARACTERS)
    if refresh:
        return refresh
    found = script_targets(source, url) if "location" in source or ".navigate" in source else ()
    targets = [(absolute(head.base, target), runs) for target, runs in found]
    certain = [target for target, runs in targets if runs is Runs.ALWAYS and target and target != url]
    possible = [target for target, runs in targets if runs is Runs.MAYBE and target and target != url]
    if certain:
        return certain[-1]
    if words >= _BARE_WORDS or has_links:
        return None
    # A page with nothing else to offer exists to choose by language or screen. Its last branch is the default.
    possible.sort(key=lambda target: bool(_IN_ITALIAN.search(target, 8)))
    return possible[-1] if possible else _refresh_without_scripts(tree, head, url)


def _refresh_without_scripts(tree: LexborHTMLParser, head: Head, url: str) -> str | None:
    """The way that a bare page offers to those who run no script. An application's leads only to an apology."""
    for node in () if head.script_files else tree.css("noscript meta[http-equiv=refresh i]")[:1]:
        if (refresh := parse_refresh(node.attributes.get("content") or "")) and refresh[0] <= MAX_REFRESH_SECONDS:
            return target if (target := absolute(head.base, refresh[1])) != url else None
    return None


def find_frames(tree: LexborHTMLParser, base: str, url: str, words: int) -> tuple[str, ...]:
    """The frames of a frameset, or the inline frames of a page that is only their wrapper."""
    nodes = tree.tags("frame")
    if not nodes and words <= LITTLE_TEXT_WORDS:
        inline = tree.css('iframe,object[type="text/html" i],embed[type="text/html" i]')
        nodes = [node for node in inline[:MAX_TAGS] if _holds_content(node, base, url, words)]
    sources = (absolute(base, _source(node)) for node in nodes[:MAX_TAGS])
    return tuple(dict.fromkeys(source for source in sources if source and source != url))[:MAX_FRAMES]


def _source(node: LexborNode) -> str | None:
    return node.attributes.get("data" if node.tag == "object" else "src")


def _holds_content(node: LexborNode, base: str, url: str, words: int) -> bool:
    attributes = node.attributes
    source, style = absolute(base, _source(node)), (attributes.get("style") or "").lower()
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
    few_links = len(seen) < _FEW_LINKS
    for reference, node in _hidden_references(tree, html, head, few_links):
        if (url := absolute(head.base, reference)) and url not in seen and not reference.startswith("#"):
            seen.add(url)
            links.append(Link(url, tidy(node.text() or node.attributes.get("value"), 100) if node else ""))
            if len(links) == MAX_HIDDEN_LINKS:
                break
    # A menu that every page shares may be a script of its own, which only the visit can fetch.
    menus = (absolute(head.base, file) for file in head.script_files if few_links and _MENU_SCRIPT.search(file[-80:]))
    return links + [Link(url, rel="script") for url in menus if url][:MAX_MENU_SCRIPTS]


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
        in_href = unquote(href[:1_000]) if href[:11].lower() == "javascript:" else ""
        code = f"{(attributes.get('onclick') or '')[:1_000]};{in_href}"
        if "." in code or "/" in code:
            references = _NAVIGATION.findall(code) or _PAGE_FILE.findall(code) or _PATH_ARGUMENT.findall(in_href)
            yield from ((reference, node) for reference in references)
    # Where a page has its own menu, what its scripts, frames and buttons name is mostly not a page.
    if few_links:
        yield from _last_resorts(tree, head)


def _last_resorts(tree: LexborHTMLParser, head: Head) -> Iterator[tuple[str, LexborNode | None]]:
    for node in tree.css("noscript a[href],iframe[src],form[action]")[:MAX_HIDDEN_LINKS]:
        attributes = node.attributes
        reference = attributes.get("href") or attributes.get("src") or attributes.get("action") or ""
        if "//" in reference:
            continue
        if node.tag != "form":
            yield reference, node
        elif (attributes.get("method") or "get").lower() == "get" and not node.css_first("[name]"):
            yield reference, node.css_first("button,input")  # It sends nothing, so it is a link.
    for script in head.scripts:
        if len(code := script.text()) <= MAX_SCRIPT_CHARACTERS:
            if "location" in code or "window.open" in code:
                yield from ((found, None) for found in _NAVIGATION.findall(code) if "/" in found or "." in found)
            if "href=" in code or "src=" in code:
                yield from ((found, None) for found in _WRITTEN.findall(code) if "//" not in found)
            if ".htm" in code or "href=" in code:
                yield from ((found, None) for found in _PAGE_FILE.findall(code) if "//" not in found)
