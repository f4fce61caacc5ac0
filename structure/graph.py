"""A site as numbered pages, read or only linked, with each link resolved to a number. The home page is 0."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

from crawler.core.site import Link, Page, Site, Zone
from crawler.core.urls import UrlKey, is_file, url_key
from structure.addresses import is_machinery, stem
from structure.titles import title_parts
from structure.words import opens

HOME = 0
NOWHERE = -1  # The target of a link to a file, another site or a page past the limit.
MAX_LABEL = 50  # Characters. A longer link is a card or a sentence.
MAX_NAMESAKES = 2  # Pages that one link text may name.
MENU_ZONES = (Zone.NAV, Zone.HEADER)


@dataclass(slots=True)
class Node:
    url: str
    key: UrlKey
    page: Page | None = None
    links: Sequence[Link] = ()
    targets: list[int] = field(default_factory=list)  # One for each of `links`.
    anchor: str = ""  # The first text that a link gave it.
    menu_label: str = ""
    title: str = ""  # Without the site's name.


class SiteGraph:
    def __init__(
        self,
        site: Site,
        *,
        max_unread: int = 5000,
        max_links: int = 3000,  # As many as a Page keeps.
        same_as: Mapping[str, str] | None = None,
        asked: Iterable[str] = (),
        skipped: Iterable[str] = (),
    ) -> None:
        """`same_as` maps duplicates to their originals. URLs `asked` for in vain, or `skipped`, are left out."""
        self.domain = site.domain
        self.nodes: list[Node] = []
        self.unread_left_out = False
        self.past_limit: set[str] = set()  # URLs of the pages that were left out.
        self._by_key: dict[UrlKey, int] = {}
        self._by_url: dict[str, int] = {}
        self._add_pages(site, same_as or {}, max_links)
        self.read = self.nodes[:]
        self._hosts = {node.key.host for node in self.read[:1]} | {site.domain}
        self._limit = len(self.read) + max_unread
        self._failed = {url_key(url) for url in asked}.difference(self._by_key)
        self.broken: set[UrlKey] = set()  # Linked and asked for, but they gave no page.
        for key in (*self._failed, *map(url_key, skipped)):
            self._by_key.setdefault(key, NOWHERE)
        for url in _first_urls(self.read):
            self._number(url)
        for node in self.read:
            self._resolve_links(node)
        for url in site.sitemap_urls if self.read else ():
            self._number(url)
        titles = [title_parts(node.page.title) for node in self.read if node.page]
        counts, most = Counter([part for parts in titles for part in set(parts)]), max(1, len(titles) / 2)
        for node, parts in zip(self.read, titles, strict=True):
            node.title = " - ".join([part for part in parts if counts[part] <= most])

    def _add_pages(self, site: Site, same_as: Mapping[str, str], max_links: int) -> None:
        pages = [page for page in site.pages if not page.outside] or site.pages[:1]
        for page in pages:
            if page.url in same_as:
                continue
            key = url_key(page.url)
            number = self._by_key.get(key)
            if number is None:
                number = len(self.nodes)
                links = [link for link in page.links[:max_links] if link.rel != "script"]
                self.nodes.append(Node(page.url, key, page, links))
                self.unread_left_out |= len(page.links) >= max_links
            self._by_key[key] = self._by_url[page.url] = number
        for alias, url in (*same_as.items(), *site.redirects.items()):
            self._by_key.setdefault(url_key(alias), self._by_key.get(url_key(url), NOWHERE))
        for number, node in enumerate(self.nodes):
            # Other spellings, unless those were read too.
            host, path, query = node.key
            if path and not query:
                self._by_key.setdefault(UrlKey(host, f"{path}.html" if stem(path) == path else stem(path), ""), number)
            if node.page and node.page.canonical and (canonical := url_key(node.page.canonical)).host == host:
                self._by_key.setdefault(canonical, number)
        if self.nodes:
            # A root that was not read is the one that forwarded to the home page, unless the visit began deeper.
            home = self.nodes[HOME].key
            if home.path.count("/") <= 1:
                self._by_key.setdefault(UrlKey(home.host, "", ""), HOME)

    def _resolve_links(self, node: Node) -> None:
        known, nodes, is_filler = self._by_url, self.nodes, opens().filler
        node.targets = [known[link.url] if link.url in known else self._target(link) for link in node.links]
        for link, target in zip(node.links, node.targets, strict=True):
            if target > 0 and not (to := nodes[target]).menu_label and link.anchor and not link.fragment:
                if link.zone in MENU_ZONES and link.web_list >= 0 and not link.rel.startswith(("next", "prev")):
                    to.menu_label = link.anchor
                elif not to.anchor and not is_filler(link.anchor):
                    to.anchor = _card_title(node, link) if len(link.anchor) > MAX_LABEL else link.anchor

    def _target(self, link: Link) -> int:
        """A `nofollow` link may lead to a known page, but makes none known."""
        return self.find(link.url) if "nofollow" in link.rel else self._number(link.url)

    def _number(self, url: str) -> int:
        key = url_key(url)
        number = self._by_key.get(key)
        if number is None:
            number = NOWHERE
            if key.host in self._hosts and not is_file(key.path) and not is_machinery(key):
                if len(self.nodes) >= self._limit:
                    self.unread_left_out = True
                    self.past_limit.add(url)
                else:
                    number = self._by_key[key] = len(self.nodes)
                    self.nodes.append(Node(url, key))
        elif number == NOWHERE and key in self._failed:
            self.broken.add(key)
        self._by_url[url] = number
        return number

    def find(self, url: str) -> int:
        return self._by_url[url] if url in self._by_url else self.at(url_key(url))

    def at(self, key: UrlKey) -> int:
        return self._by_key.get(key, NOWHERE)

    def label(self, number: int) -> str:
        node = self.nodes[number]
        if number == HOME and node.page and node.page.title:
            return node.page.title
        menu_label = node.menu_label
        if opens().overview(menu_label) or len(menu_label) > MAX_LABEL:
            menu_label = ""
        name = self._telling(menu_label) or node.title or self._telling(node.anchor or node.menu_label)
        return name or unquote(stem(node.key.path).rpartition("/")[2]) or node.anchor or node.key.host

    def _telling(self, anchor: str) -> str:
        return anchor.strip(" «»‹›←→") if self._anchors[anchor] <= MAX_NAMESAKES else ""

    @cached_property
    def _anchors(self) -> Counter[str]:
        return Counter([node.menu_label or node.anchor for node in self.nodes])


def _first_urls(read: list[Node]) -> list[str]:
    """The URLs that get their numbers before the limit is reached: breadcrumbs, and the main menu's first level."""
    breadcrumb, nav, urls = Zone.BREADCRUMB, Zone.NAV, list[str]()
    for node in read:
        urls += [link.url for link in node.links if link.zone is breadcrumb]
        urls += node.page.meta.get("ld:breadcrumb", "").split() if node.page else []
    menu = [link for node in read[:1] for link in node.links if link.zone is nav and link.under == -1]
    return [*dict.fromkeys(urls), *[link.url for link in menu if "nofollow" not in link.rel]]


def _card_title(node: Node, link: Link) -> str:
    blocks = node.page.blocks[link.block : link.block + 4] if node.page else ()
    return next((block.text for block in blocks if block.heading and block.text[:20] in link.anchor), link.anchor)
