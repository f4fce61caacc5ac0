"""Pages that are one page under several URLs: with a session, in another order, or laid out for print."""

from collections import Counter
from collections.abc import Sequence

from crawler.core.site import Page, Zone
from crawler.core.urls import url_key
from structure.addresses import stem
from structure.titles import title_parts

MIN_PROSE = 40  # Characters of a block that is content, and not a label.
SAME_PROSE = 0.85  # Share of their prose that two views of a page have in common.
MAX_VIEWS = 12  # Prose on more pages than this is the site's frame.


def prose(page: Page) -> set[str]:
    return {block.text for block in page.blocks if len(block.text) >= MIN_PROSE and block.zone is Zone.MAIN}


def find_duplicates(pages: Sequence[Page]) -> dict[str, str]:
    """Each duplicate's URL, to that of its original.

    That is the first page, else the canonical one, else one linked as a whole (unlike a permalink), else the shortest.
    """
    canonical = {page.canonical for page in pages if page.canonical}
    listed = {link.url for page in pages for link in page.links if not link.fragment}
    others = sorted(pages[1:], key=lambda p: (p.url not in canonical, p.url not in listed, len(p.url), p.url))
    ranked = [*pages[:1], *others]
    same_as: dict[str, str] = {}
    by_content: dict[object, str] = {}
    distinct = []
    for page in ranked:
        # A set, so that a listing is the same in any order.
        texts = frozenset([block.text for block in page.blocks if block.zone in (Zone.MAIN, Zone.ASIDE)])
        content = (page.title, texts, frozenset(page.images)) if texts else url_key(page.url)
        if (original := by_content.setdefault(content, page.url)) != page.url:
            same_as[page.url] = original
        else:
            distinct.append(page)
    views = _other_views(distinct)
    return {url: views.get(original, original) for url, original in same_as.items()} | views


def mere_aliases(pages: Sequence[Page], same_as: dict[str, str]) -> dict[str, str]:
    """The duplicates that have no place of their own. An owner may well put one text in two sections."""
    listed = {link.url for page in pages for link in page.links if not link.fragment}
    canonical = {page.url: page.canonical for page in pages}
    aliases = {}
    for url, original in same_as.items():
        one, other = url_key(url), url_key(original)
        paths = sorted((stem(one.path), stem(other.path)), key=len)
        is_view = (
            bool(one.query or other.query) or f"{paths[1]}/".startswith(f"{paths[0]}/") or paths[1].endswith(paths[0])
        )
        if is_view or url not in listed or (canonical[url] and canonical[url] == canonical[original]):
            aliases[url] = original
    return aliases


def _other_views(pages: list[Page]) -> dict[str, str]:
    texts = [prose(page) for page in pages]
    counts = Counter([text for found in texts for text in found])
    holders: dict[str, list[int]] = {}
    sizes: list[int] = []
    views = {}
    for index, found in enumerate(texts):
        own = [text for text in found if counts[text] <= MAX_VIEWS]
        sizes.append(sum(map(len, own)))
        shared: Counter[int] = Counter()
        for text in own:
            for other in holders.get(text, ()):
                shared[other] += len(text)
        for other in sorted(shared):
            if shared[other] >= SAME_PROSE * max(sizes[other], sizes[index]) and _one_subject(
                pages[other], pages[index]
            ):
                views[pages[index].url] = pages[other].url
                break
        else:
            for text in own:
                holders.setdefault(text, []).append(index)
    return views


def _one_subject(original: Page, view: Page) -> bool:
    """Products may share a description, and a category may show its only post in full. Their titles differ."""
    shorter, longer = sorted((set(title_parts(original.title)), set(title_parts(view.title))), key=len)
    # Some sites give every page one title, so the heading must be there too.
    return shorter <= longer and _first_heading(original) in ("", *(b.text for b in view.blocks))


def _first_heading(page: Page) -> str:
    return next((block.text for block in page.blocks if block.heading and block.zone is Zone.MAIN), "")
