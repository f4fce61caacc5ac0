"""The public data, as examples."""

import gzip
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from classify.learning.examples import Example, Origin, one_page
from crawler.core.site import Page, Site
from crawler.core.status import Reason
from crawler.core.textfile import read_entries
from crawler.core.web import Response
from crawler.facts.merge import merge_facts
from crawler.parsing.page import PageReader
from crawler.visit.pagewords import PageKind, PageWords

MAX_PAGES = 10
SELECTED, UNSELECTED = "sites", "unselected-sites"
# Half of the unselected sites' owners. Do not read them or their errors: word lists and settings must owe them nothing.
SET_ASIDE = "set aside"
# Each file of the data folder, without its .jsonl.gz, and what the model loses with it.
FILES = {
    SELECTED: "real sites to learn from, so that confidences are set by defaults and not calibrated",
    UNSELECTED: "real sites not found by food words, which calibrate for a whole zone",
    "text/nace": "the official notes on each trade, in four languages",
    "text/ateco": "the official Italian notes on each trade",
    "text/business-types": "synonyms of trades",
    "text/italian": "running text for the word clusters",
    "text/german-farm-shops": "German text for the word clusters",
    "names/brands": "labelled domain names, which calibrate guesses from a name alone",
    "names/wineries": "more such names",
}


def lacking(data: Path | None) -> list[str]:
    return [name for name in FILES if data is None or not (data / f"{name}.jsonl.gz").exists()]


def rows(data: Path | None, name: str) -> Iterator[dict[str, Any]]:
    """The rows of one of FILES, or none if it is lacking."""
    if data and name not in lacking(data):
        with gzip.open(data / f"{name}.jsonl.gz") as lines:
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
    read = list(pages.values())[:MAX_PAGES]
    return Site(domain, Reason.READ, tuple(read), facts=merge_facts(read))


@dataclass(frozen=True)
class Sample:
    """A saved site with its model-made labels."""

    example: Example  # Labelled with its agrifood category.
    industries: tuple[str, ...]  # Each counts as right.
    is_real: bool  # A real business, not a demo.
    group: str  # SELECTED, UNSELECTED or SET_ASIDE.


def _is_set_aside(row: dict[str, Any]) -> bool:
    return bool(hashlib.sha256(row["id"].partition("+")[0].lower().encode()).digest()[0] % 2)


def sample_sites(data: Path | None, own_names: bool) -> list[Sample]:
    """The saved sites. Without its own name, a site's name tells nothing."""
    reader, words, found = PageReader(), PageWords(), []
    for source in (SELECTED, UNSELECTED):
        for number, row in enumerate(rows(data, source)):
            name = (row.get("domain") or "").removeprefix("www.") if own_names else ""
            site = _site(row, name or f"{source[0]}{number}.example", reader, words)
            also = tuple(row.get("also", ()))
            example = Example(site, row["label"], row["id"].partition("+")[0], also, row.get("nace"))
            group = SET_ASIDE if source == UNSELECTED and _is_set_aside(row) else source
            found.append(Sample(example, tuple(row["industry"]), row.get("real_business", True), group))
    return found


def official_notes(data: Path | None) -> list[Example]:
    """The notes of NACE and ATECO, one text for each class, and the synonyms of each trade, by activity."""
    texts: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in ("nace", "ateco"):
        for row in rows(data, f"text/{name}"):
            # ATECO 2025 follows NACE Rev. 2.1, whose codes mean other things.
            if len(code := row["orig_label"][:5]) == 5 and row["scheme"] != "ATECO2025":
                texts[code, row["lang"]] += (row["title"], row["includes"])
    for row in rows(data, "text/business-types"):
        texts[row["orig_label"], row["lang"]] += (row["name"], *row["terms"])
    activity_of, notes = _activity_of_code(), []
    for (code, language), parts in texts.items():
        is_preset = "/" in code
        above = (code[:size] for size in range(len(code), 1, -1) if not is_preset or code[size : size + 1] in "/")
        if activity := next((activity_of[prefix] for prefix in above if prefix in activity_of), None):
            site = one_page(parts[0], ". ".join(dict.fromkeys(parts[1:])), language)
            notes.append(Example(site, "", code, origin=Origin.WRITTEN, activity=activity))
    return notes


def _activity_of_code() -> dict[str, str]:
    rows = (line.split() for _, line in read_entries(Path(__file__).with_name("activity-codes.txt")))
    return {code: activity for activity, *codes in rows for code in codes}


def running_text(data: Path | None) -> Iterator[tuple[str, str]]:
    """Unlabelled text for word2vec, with its language."""
    for row in rows(data, "text/italian"):
        yield "it", row["text"]
    for row in rows(data, "text/german-farm-shops"):
        yield "de", f"{row['name'] or ''} {row['text'] or ''}"
