"""Links that only a script, a frame or a button follows."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from crawler.core.site import Link
from crawler.core.urls import resolve
from crawler.parsing.head import PageHead, tidy
from crawler.parsing.scripts import MAX_SCRIPT_CHARACTERS
from crawler.parsing.walk import Index

MAX_SCRIPT_LINKS = 200
MAX_MENU_SCRIPTS = 2
_FEW_LINKS = 5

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
_OPTION_URL = re.compile(r"\A(?:https?://|\.{0,2}/)\S+|\A[^\s?]+\.(?:s?html?|php|aspx?|jsp|cfm)(?:\?\S*)?")


def script_links(elements: Index, head: PageHead, known: tuple[Link, ...]) -> list[Link]:
    """Links that only a script follows, and that are not among the known ones."""
    seen = {link.url for link in known}
    links: list[Link] = []
    few_links = len(seen) < _FEW_LINKS
    for reference, node in _references(elements, head, few_links):
        if (url := resolve(head.base, reference)) and url not in seen and not reference.startswith("#"):
            seen.add(url)
            links.append(Link(url, tidy(node.text() or node.attributes.get("value"), 100) if node else ""))
            if len(links) == MAX_SCRIPT_LINKS:
                break
    # A menu that every page shares may be a script of its own, which only the visit can fetch.
    menus = (resolve(head.base, file) for file in head.script_files if few_links and _MENU_SCRIPT.search(file[-80:]))
    return links + [Link(url, rel="script") for url in menus if url][:MAX_MENU_SCRIPTS]


def _references(elements: Index, head: PageHead, few_links: bool) -> Iterator[tuple[str, LexborNode | None]]:
    for menu in elements.all("select"):
        for option in menu.css("option")[:MAX_SCRIPT_LINKS] if "onchange" in menu.attributes else ():
            if _OPTION_URL.fullmatch(value := (option.attributes.get("value") or "").strip()[:500]):
                yield value, option
    for node in elements.all("handler"):
        attributes = node.attributes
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
        yield from _fallback_references(elements, head)


def _fallback_references(elements: Index, head: PageHead) -> Iterator[tuple[str, LexborNode | None]]:
    unscripted = [node for holder in elements.all("noscript") for node in holder.css("a[href]")]
    for node in (*unscripted[:MAX_SCRIPT_LINKS], *elements.all("iframe"), *elements.all("form")):
        attributes = node.attributes
        reference = attributes.get("href") or attributes.get("src") or attributes.get("action") or ""
        if not reference or "//" in reference:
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
