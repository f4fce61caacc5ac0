"""List the real sites that get a flag, with the evidence, for a person to judge.

    python benchmarks/flags.py DATA

DATA holds the files named below. All of a site's stored pages are read, where a night reads ten.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from parking import rows

from crawler.core.site import Page
from crawler.core.web import Response
from crawler.facts.flags import site_flags
from crawler.parsing.page import PageReader

FILES = ("sites", "unselected-sites", "business-hierarchies", "hierarchies", "places")


def pages_of(row: dict[str, Any], reader: PageReader) -> Iterator[Page]:
    """The home page first."""
    for path in sorted(row["pages"], key=lambda path: (path != "/", path != "/index.html")):
        if isinstance(html := row["pages"][path], str) and "<" in html:
            url, headers = (
                f"http://{row.get('domain') or 'sito.it'}{path}",
                (("content-type", "text/html; charset=utf-8"),),
            )
            if page := reader.read(Response(url, 200, headers, html.encode())):
                yield page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data, reader = parser.parse_args().data, PageReader()
    for name in FILES:
        flags, read = {}, 0
        for row in rows(data / f"{name}.jsonl.gz"):
            pages = list(pages_of(row, reader))
            flags[row["id"]], read = site_flags(pages), read + len(pages)
        print(f"{name}: {sum(map(bool, flags.values()))} of {len(flags):,} sites are flagged, in {read:,} pages")
        for site, found in flags.items():
            for one in found:
                print(f"  {site}: {one.flag} on {one.url}: {'; '.join(one.found)[:300]}")


if __name__ == "__main__":
    main()
