"""Time the way from a response's bytes to its `Page`, on saved sites.

    python benchmarks/page_reading.py SITES.jsonl.gz...

It reads the first ten pages of each site, and takes each page's least CPU time in five rounds.
"""

import gzip
import json
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from crawler.core.web import Response
from crawler.parsing.body import read_body
from crawler.parsing.page import PageReader

PAGES_A_SITE, ROUNDS = 10, 5
_HTML = (("content-type", "text/html; charset=utf-8"),)


def responses(path: str) -> Iterator[Response]:
    with gzip.open(path) as lines:
        for site in map(json.loads, lines):
            for target, html in islice(site["pages"].items(), PAGES_A_SITE):
                yield Response(f"http://sample.it{target}", 200, _HTML, html.encode(errors="replace"))


def milliseconds(step: Callable[[Response], object], pages: list[Response]) -> float:
    least = [float("inf")] * len(pages)
    for _ in range(ROUNDS):
        for number, page in enumerate(pages):
            start = time.process_time()
            step(page)
            least[number] = min(least[number], time.process_time() - start)
    return 1000 * sum(least) / len(pages)


def parse(page: Response) -> LexborHTMLParser:
    return LexborHTMLParser(page.body, options=LexborDocumentOptions.WO_EVENTS)


def main() -> None:
    pages = [page for path in sys.argv[1:] for page in responses(path)]
    if not pages:
        sys.exit(__doc__)
    print(f"{len(pages)} pages of {sum(len(page.body) for page in pages) / len(pages) / 1000:.0f} kB on average")
    steps: dict[str, Callable[[Response], object]] = {
        "lexbor's parse": parse,
        "with the walk": lambda page: read_body(parse(page), page.url, lambda: "utf-8"),
        "the whole Page": PageReader().read,
    }
    for name, step in steps.items():
        print(f"{name:16}{milliseconds(step, pages):.2f} ms")


if __name__ == "__main__":
    main()
