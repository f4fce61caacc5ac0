"""Score the parking rules on sample pages, and time them.

    python benchmarks/parking.py DATA [--half development|held-out|all] [--no-phrases] [--errors]

DATA holds placeholders.jsonl.gz, sites.jsonl.gz and hierarchies.jsonl.gz. Each page is read alone, with status 200,
under a name that tells nothing, so name servers, headers and a page's own domain give no help.
"""

import argparse
import gzip
import hashlib
import json
import time
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from crawler.core.site import Page, Zone
from crawler.core.status import Status
from crawler.core.web import Response
from crawler.parking.detector import ParkingDetector
from crawler.parsing.page import PageReader

SEED = "parking-1"
WALLS = ("bot-wall", "error-page")


class Sample(NamedTuple):
    kind: str  # placeholder, wall, home or inner.
    name: str
    label: str
    response: Response


def half_of(group: str) -> str:
    return "development" if hashlib.sha256(f"{SEED}:{group}".encode()).digest()[0] % 2 else "held-out"


def rows(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def served(html: str, path: str = "/") -> Response:
    return Response(f"http://sito.it{path}", 200, (("content-type", "text/html; charset=utf-8"),), html.encode())


def samples(data: Path, half: str) -> Iterator[Sample]:
    for row in rows(data / "placeholders.jsonl.gz"):
        if half in ("all", half_of(row["family"])):
            yield Sample(
                "wall" if row["label"] in WALLS else "placeholder", row["id"], row["label"], served(row["html"])
            )
    for row in (*rows(data / "sites.jsonl.gz"), *rows(data / "hierarchies.jsonl.gz")):
        owner = row["id"].partition("+")[0].lower()
        if half in ("all", half_of(owner)):
            home = next((path for path in ("/", "/index.html") if path in row["pages"]), next(iter(row["pages"])))
            own = (row.get("domain") or "sito.it").removeprefix("www.")
            for path, html in row["pages"].items():
                if isinstance(html, str):
                    for origin in (f"{scheme}://{www}{own}" for scheme in ("https", "http") for www in ("www.", "")):
                        html = html.replace(f'href="{origin}/', 'href="/')
                    yield Sample("home" if path == home else "inner", row["id"] + path, "site", served(html, path))


def shortened(page: Page, words: int) -> Response:
    """A real home page cut to a visiting card, with no link: the samples have few sites so small."""
    blocks, left = [], words
    for block in page.blocks:
        if left > 0 and block.zone is Zone.MAIN:
            tag, text = f"h{block.heading}" if block.heading else "p", block.text.split()[:left]
            blocks.append(f"<{tag}>{escape(' '.join(text))}</{tag}>")
            left -= len(text)
    return served(f"<title>{escape(page.title)}</title>{''.join(blocks)}")


def status_of(page: Page) -> Status:
    return page.not_a_site.status if page.not_a_site else Status.ACTIVE


def print_scores(results: list[tuple[Sample, Page]]) -> None:
    def count(kind: str, *statuses: Status) -> int:
        return sum(sample.kind == kind and status_of(page) in statuses for sample, page in results)

    hits, wrong, wanted = (
        count("placeholder", Status.PARKED),
        count("home", Status.PARKED),
        count("placeholder", *Status),
    )
    print(
        f"parked F1        {2 * hits / (hits + wrong + wanted):.3f}  ({hits} of {wanted} found, {wrong} sites wrongly)"
    )
    print(f"sites active     {count('home', Status.ACTIVE)} of {count('home', *Status)}")
    print(f"walls not active {count('wall', Status.PARKED, Status.UNSEEN)} of {count('wall', *Status)}")
    print(f"walls unseen     {count('wall', Status.UNSEEN)} of {count('wall', *Status)}")
    print(f"inner active     {count('inner', Status.ACTIVE)} of {count('inner', *Status)}")


def print_errors(results: list[tuple[Sample, Page]]) -> None:
    for sample, page in results:
        if status_of(page) is not {"placeholder": Status.PARKED, "wall": Status.UNSEEN}.get(sample.kind, Status.ACTIVE):
            text = " | ".join(block.text for block in page.blocks)[:300]
            print(f"{sample.kind} {sample.name} [{sample.label}] -> {page.not_a_site}: {page.title!r} {text!r}")


def print_cost(reader: PageReader, responses: list[Response]) -> None:
    with patch.object(ParkingDetector, "not_a_site", autospec=True, side_effect=ParkingDetector.not_a_site) as spy:
        for response in responses:
            reader.read(response)
    calls = [call.args for call in spy.call_args_list]
    start = time.process_time()
    for arguments in calls * 5:
        ParkingDetector.not_a_site(*arguments)
    print(f"CPU to judge     {(time.process_time() - start) * 200 / len(calls):.2f} ms a real home page")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=("development", "held-out", "all"), default="all")
    parser.add_argument("--no-phrases", action="store_true", help="as if every page were in an unknown language")
    parser.add_argument("--errors", action="store_true", help="list the pages judged wrongly")
    options = parser.parse_args()
    reader = PageReader()
    if options.no_phrases:
        with patch("crawler.parking.phrases.read_signal_entries", return_value=()):
            reader = PageReader()
    results = [(sample, reader.read(sample.response)) for sample in samples(options.data, options.half)]
    if options.errors:
        print_errors(results)
    print_scores(results)
    for words in (20, 40, 80):
        homes = [page for sample, page in results if sample.kind == "home" and page.words > 2 * words]
        cards = [reader.read(shortened(page, words)) for page in homes]
        print(f"cut to {words} words  {sum(status_of(card) is Status.ACTIVE for card in cards)} of {len(cards)} active")
        for card in cards if options.errors else ():
            if card.not_a_site:
                print(f"  {card.not_a_site}: {card.title!r} {[block.text for block in card.blocks]}")
    print_cost(reader, [sample.response for sample, _ in results if sample.kind == "home"])


if __name__ == "__main__":
    main()
