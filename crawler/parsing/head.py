"""What a page declares about itself: title, base, meta tags, link tags and structured data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.core.site import Link
from crawler.core.text import squeezed
from crawler.core.urls import resolve
from crawler.parsing.walk import Index, base_href

MAX_TITLE_CHARACTERS = 300
MAX_META_CHARACTERS = 1_000
MAX_BODY_CLASSES = 200  # Characters.
MAX_JSON_LD_CHARACTERS = 100_000
_HEAD_BYTES = 100_000
_LINK_RELATIONS = {"next": "next", "prev": "prev", "previous": "prev", "up": "up"}
_ITEM_PROPERTIES = ("headline", "author", "datePublished")
# These steer browsers and prove ownership. They say nothing of the site, and would be stored for every page.
_NOISE = ("viewport", "msapplication", "theme-color", "format-detection", "csrf", "apple-mobile", "mobile-web")
_NOT_THE_PAGE = ("Review", "Comment", "ImageObject", "VideoObject", "Rating")


@dataclass(slots=True)
class PageHead:
    base: str
    title: str = ""
    language: str = ""  # As declared.
    meta: dict[str, str] = field(default_factory=dict)
    generators: list[str] = field(default_factory=list)
    refreshes: list[str] = field(default_factory=list)
    canonical: str | None = None
    alternates: dict[str, str] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    resources: list[str] = field(default_factory=list)  # Scripts and style sheets, as written.
    scripts: list[LexborNode] = field(default_factory=list)  # Inline, and run by a browser.
    items: list[tuple[str, LexborNode]] = field(default_factory=list)  # Elements of microdata, with their `itemprop`.
    script_files: list[str] = field(default_factory=list)
    things: list[dict[str, Any]] = field(default_factory=list)  # The top objects of its JSON-LD.


def tidy(text: str | None, limit: int) -> str:
    return squeezed(text[: limit * 20])[:limit] if text else ""


def base_url(tree: LexborHTMLParser, url: str) -> str:
    return resolve(url, base_href(tree)) or url


def read_head(tree: LexborHTMLParser, elements: Index, html: bytes, base: str) -> PageHead:
    head = PageHead(base)
    for node in elements.all("title")[:1]:
        head.title = tidy(node.text(), MAX_TITLE_CHARACTERS)
    if tree.root is not None:
        attributes = tree.root.attributes
        head.language = attributes.get("lang") or attributes.get("xml:lang") or ""
    if tree.body is not None and (classes := tidy(tree.body.attributes.get("class"), MAX_BODY_CLASSES)):
        head.meta["body:class"] = classes  # A CMS names the kind of page here, first.
    head.items = [(node.attrs.get("itemprop") or "", node) for node in elements.all("item")]
    _read_meta(elements, html, head)
    _read_links(elements, head)
    _read_scripts(elements, head)
    _fold_json_ld(head)
    _fold_microdata(head)
    for node in elements.all("time"):
        if moment := tidy(node.attributes.get("datetime"), 40):
            head.meta["time:datetime"] = moment
            break
    return head


def _refreshes_outside_noscript(html: bytes) -> bool:
    """The parser runs no script, so an image in a `noscript` of the head pushes what follows out of it."""
    first, *others = html[:_HEAD_BYTES].lower().split(b"<noscript")
    outside = [first, *(part.partition(b"</noscript")[2] for part in others)]
    return not others or any(b"refresh" in part for part in outside)


def _read_meta(elements: Index, html: bytes, head: PageHead) -> None:
    for node in elements.all("meta"):
        attributes = node.attributes
        if not (content := attributes.get("content")):
            continue
        if properties := attributes.get("itemprop"):
            head.items.append((properties, node))
        directive = (attributes.get("http-equiv") or "").strip().lower()
        name = (attributes.get("name") or attributes.get("property") or "").strip().lower()
        if directive == "refresh":
            if _refreshes_outside_noscript(html):
                head.refreshes.append(content)
        elif directive == "content-language":
            head.language = head.language or content
        elif directive in ("description", "keywords"):
            name = directive
        if not name or len(name) > 60 or name.startswith(_NOISE) or "verif" in name or content.isspace():
            continue
        head.meta.setdefault(name, tidy(content, MAX_META_CHARACTERS))
        if name == "generator":
            head.generators.append(tidy(content, MAX_TITLE_CHARACTERS))


def _read_links(elements: Index, head: PageHead) -> None:
    for node in elements.all("link"):
        attributes = node.attributes
        href = attributes.get("href")
        for relation in (attributes.get("rel") or "").lower().split()[:5]:
            if relation == "stylesheet":
                head.resources.append(href or "")
            elif relation == "canonical":
                head.canonical = head.canonical or resolve(head.base, href)
            elif relation == "alternate":
                if (language := tidy(attributes.get("hreflang"), 20)) and (url := resolve(head.base, href)):
                    head.alternates.setdefault(language.lower(), url)
            elif relation in _LINK_RELATIONS and (url := resolve(head.base, href)):
                head.links.append(Link(url, rel=_LINK_RELATIONS[relation]))
                head.meta.setdefault(f"link:{_LINK_RELATIONS[relation]}", url)


def _read_scripts(elements: Index, head: PageHead) -> None:
    for node in elements.all("script"):
        attributes = node.attributes
        kind = (attributes.get("type") or "").lower()
        if source := attributes.get("src"):
            head.resources.append(source)
            head.script_files.append(source)
        elif "ld+json" in kind:
            head.things.extend(_things(node.text()))
        elif not kind or "script" in kind or kind == "module":
            head.scripts.append(node)


def _things(text: str) -> Iterator[dict[str, Any]]:
    if len(text) > MAX_JSON_LD_CHARACTERS:
        return
    if "CDATA[" in text[:30]:
        text = text.partition("CDATA[")[2].rpartition("]]>")[0].strip().strip("/*")
    try:
        # Raw line breaks inside strings are the commonest fault of hand-made JSON-LD.
        data = msgspec.json.decode(text.replace("\n", " ").replace("\r", " ").replace("\t", " "))
    except (msgspec.MsgspecError, RecursionError):
        return
    for top in objects(data):
        yield top
        yield from objects(top.get("@graph"))
        yield from objects(top.get("mainEntity"))[:1]


def objects(value: object) -> list[dict[str, Any]]:
    """JSON-LD allows one object or a list of them anywhere."""
    return [item for item in (value[:50] if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _fold_json_ld(head: PageHead) -> None:
    names = {thing["@id"]: thing.get("name") for thing in head.things if isinstance(thing.get("@id"), str)}
    for thing in sorted(head.things, key=lambda thing: "headline" not in thing):
        if thing.get("@type") in _NOT_THE_PAGE:
            continue
        for breadcrumb in [thing] if thing.get("@type") == "BreadcrumbList" else objects(thing.get("breadcrumb")):
            if urls := " ".join(_breadcrumb_urls(breadcrumb, head.base)):
                head.meta.setdefault("ld:breadcrumb", urls)
        for name in _ITEM_PROPERTIES:
            value = thing.get(name)
            if isinstance(value, list):
                value = value[0] if value else None
            if isinstance(value, dict):
                reference = value.get("@id")
                value = value.get("name") or (names.get(reference) if isinstance(reference, str) else None)
            if isinstance(value, str) and (text := tidy(value, MAX_TITLE_CHARACTERS)):
                head.meta.setdefault(f"ld:{name.lower()}", text)


def _breadcrumb_urls(breadcrumb: dict[str, Any], base: str) -> Iterator[str]:
    steps = objects(breadcrumb.get("itemListElement"))[:12]
    for step in sorted(steps, key=lambda step: str(step.get("position")).zfill(3)):
        item = step.get("item") or step.get("url")
        reference = (item.get("@id") or item.get("url")) if isinstance(item, dict) else item
        if isinstance(reference, str) and (url := resolve(base, reference)):
            yield url


def _fold_microdata(head: PageHead) -> None:
    for properties, node in head.items:
        names = [name for name in properties.split() if name in _ITEM_PROPERTIES]
        if not names or all(f"ld:{name.lower()}" in head.meta for name in names):
            continue
        holder = ("author" in names and node.css_first("[itemprop~=name]")) or node
        attributes = holder.attributes
        text = tidy(attributes.get("content") or attributes.get("datetime") or holder.text(), MAX_TITLE_CHARACTERS)
        for name in names if text else ():
            head.meta.setdefault(f"ld:{name.lower()}", text)
