"""Find a page's refreshes, script redirects and frames."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.core.countries import Country
from crawler.core.urls import bare_host, resolve, same_site
from crawler.parsing.head import PageHead
from crawler.parsing.scripts import MAX_SCRIPT_CHARACTERS, Runs, script_targets
from crawler.parsing.walk import Index
from crawler.parsing.walk.vocabulary import MAX_TAGS

LITTLE_TEXT_WORDS = 100  # A page with more is a page in its own right, whatever its scripts do.
MAX_REFRESH_SECONDS = 30
MAX_NOTICE_SECONDS = 120  # The same, on a page that is only a notice.
MAX_FRAMES = 8
_NOTICE_WORDS = 30
_BARE_WORDS = 10

_REFRESH = re.compile(r"\A\s*+([\d.]++)(?=[\s;,]|\Z)\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*)", re.I | re.S | re.A)
_URL_WORD = re.compile(r"[/_=-]([a-z]+)(?=[/._-]|\Z)")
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


def find_forward(
    tree: LexborHTMLParser, head: PageHead, url: str, words: int, has_links: bool, country: Country
) -> str | None:
    """Where a browser ends up in place of this page."""
    url = url.partition("#")[0]
    # A browser obeys the first refresh that it can parse, and no other.
    seconds, reference = next(filter(None, map(parse_refresh, head.refreshes)), (0, ""))
    patience = MAX_REFRESH_SECONDS if words > _NOTICE_WORDS else MAX_NOTICE_SECONDS
    refresh = resolve(head.base, reference) if seconds <= patience else None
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
    targets = [(resolve(head.base, target), runs) for target, runs in found]
    certain = [target for target, runs in targets if runs is Runs.ALWAYS and target and target != url]
    possible = [target for target, runs in targets if runs is Runs.MAYBE and target and target != url]
    if certain:
        return certain[-1]
    if words >= _BARE_WORDS or has_links:
        return None
    # A page with nothing else to offer exists to choose by language or screen. Its last branch is the default.
    own_language = {*country.pack.languages, *country.pack.words.version}
    possible.sort(key=lambda target: not own_language.isdisjoint(_URL_WORD.findall(target.lower(), 8)))
    return possible[-1] if possible else _refresh_without_scripts(tree, head, url)


def _refresh_without_scripts(tree: LexborHTMLParser, head: PageHead, url: str) -> str | None:
    """The way that a bare page offers to those who run no script. An application's leads only to an apology."""
    for node in () if head.script_files else tree.css("noscript meta[http-equiv=refresh i]")[:1]:
        if (refresh := parse_refresh(node.attributes.get("content") or "")) and refresh[0] <= MAX_REFRESH_SECONDS:
            return target if (target := resolve(head.base, refresh[1])) != url else None
    return None


def find_frames(tree: LexborHTMLParser, elements: Index, base: str, url: str, words: int) -> tuple[str, ...]:
    """The frames of a frameset, or the inline frames of a page that is only their wrapper."""
    nodes = [] if words else tree.tags("frame")
    if not nodes and words <= LITTLE_TEXT_WORDS:
        plugged = (*elements.all("object"), *elements.all("embed"))
        inline = elements.all("iframe") + [
            n for n in plugged if (n.attributes.get("type") or "").lower() == "text/html"
        ]
        nodes = [node for node in inline if _holds_content(node, base, url, words)]
    sources = (resolve(base, _source(node)) for node in nodes[:MAX_TAGS])
    return tuple(dict.fromkeys(source for source in sources if source and source != url))[:MAX_FRAMES]


def _source(node: LexborNode) -> str | None:
    return node.attributes.get("data" if node.tag == "object" else "src")


def _holds_content(node: LexborNode, base: str, url: str, words: int) -> bool:
    attributes = node.attributes
    source, style = resolve(base, _source(node)), (attributes.get("style") or "").lower()
    if not source or any(mark in source for mark in _EMBEDS):
        return False
    if (
        "hidden" in attributes
        or _HIDDEN.search(style)
        or {attributes.get("width"), attributes.get("height")} & {"0", "1"}
    ):
        return False
    full_size = attributes.get("height") == "100%" or bool(_FULL_SIZE.search(style))
    return words < 5 or (words <= 30 and (full_size or same_site(bare_host(source), bare_host(url))))
