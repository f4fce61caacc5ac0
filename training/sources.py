"""The public data, as examples."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from classify.learning.examples import Example, Origin, one_page
from crawler.core.site import Page, Site
from crawler.core.status import Reason
from crawler.core.web import Response
from crawler.parsing.page import PageReader
from crawler.visit.pagewords import PageKind, PageWords

MAX_PAGES = 10


def rows(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path) as lines:
        yield from map(json.loads, lines)


def _site(row: dict[str, Any], domain: str, reader: PageReader, words: PageWords) -> Site:
    """The sample's pages as a visit would leave them: the home page first, and boilerplate marked."""
    own = (row.get("domain") or domain).removeprefix("www.")
    paths = sorted(row["pages"], key=lambda path: (path not in ("/", "/index.html"), path.count("/")))
    pages: dict[str, Page] = {}
    for path in paths:
        html = row["pages"][path]
        if isinstance(html, str):
            html = html.replace(f"//www.{own}", f"//{domain}").replace(f"//{own}", f"//{domain}")
            headers = (("content-type", "text/html; charset=utf-8"),)
            page = reader.read(Response(f"http://{domain}{path}", 200, headers, html.encode("utf-8", "replace")))
            boilerplate = bool(words.kinds(path) & {PageKind.SKIP, PageKind.CONTACT})
            if page.words or not page.forward:
                pages.setdefault(page.digest, replace(page, boilerplate=bool(pages) and boilerplate))
    return Site(domain, Reason.READ, tuple(pages.values())[:MAX_PAGES])


def sample_sites(data: Path, own_names: bool) -> list[tuple[Example, bool]]:
    """Each sample site, and whether it is a real business. Without its own name it gets one that tells nothing."""
    reader, words, found = PageReader(), PageWords(), []
    for number, row in enumerate(rows(data / "sites.jsonl.gz")):
        name = (row.get("domain") or "").removeprefix("www.") if own_names else ""
        site = _site(row, name or f"sample{number}.example", reader, words)
        example = Example(site, row["label"], row["id"].partition("+")[0], tuple(row.get("also", ())), row.get("nace"))
        found.append((example, row.get("real_business", True)))
    return found


def official_notes(data: Path) -> list[Example]:
    """The notes of NACE and ATECO, one text for each class or group, and the synonyms of each trade."""
    texts: dict[tuple[str, str, str, str], list[str]] = defaultdict(list)
    for name in ("nace", "ateco"):
        for row in rows(data / "text" / f"{name}.jsonl.gz"):
            if row["nace"] and len(row["orig_label"]) >= 4:
                # Only the English NACE and the ATECO have notes; the rest are bare titles.
                code = row["orig_label"][: 5 if name == "ateco" or row["lang"] == "en" else 4]
                if len(code) == 5 or (name == "nace" and row["lang"] in ("de", "fr")):
                    texts[row["nace"], row["lang"], code, row["label"] or ""] += (row["title"], row["includes"])
    for row in rows(data / "text" / "business-types.jsonl.gz"):
        if row["nace"]:
            texts[row["nace"], row["lang"], row["orig_label"], row["label"] or ""] += (row["name"], *row["terms"])
    return [
        Example(one_page(parts[0], ". ".join(parts[1:]), language), label, code, sector=sector, origin=Origin.WRITTEN)
        for (sector, language, code, label), parts in texts.items()
    ]


def running_text(data: Path) -> Iterator[tuple[str, str]]:
    """Unlabelled text for word2vec, with its language."""
    for row in rows(data / "text" / "italian.jsonl.gz"):
        yield "it", row["text"]
    for row in rows(data / "text" / "german-farm-shops.jsonl.gz"):
        yield "de", f"{row['name'] or ''} {row['text'] or ''}"
