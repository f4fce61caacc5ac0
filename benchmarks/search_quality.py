"""Score `search --like` on labelled real sites, and measure what indexing them costs.

python benchmarks/search_quality.py FILE.jsonl.gz... [--label industry]

A hit is right if it has the example's label. Examples are the sites whose label at least five others have.
"""

import argparse
import gzip
import json
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from sqlalchemy import insert

from crawler.core.site import Site
from crawler.core.status import Reason
from crawler.core.web import Response
from crawler.parsing.page import PageReader
from registry.core.packing import pack_site, pack_terms
from registry.core.search_terms import term_reader
from registry.search import sites_like
from registry.store import Store, search_index
from registry.store.tables.records import records, sites

TOP, EXAMPLES, PAGES = 5, 150, 10


def read_sites(paths: list[Path], label: str) -> list[tuple[Site, str | None]]:
    reader, found = PageReader(), []
    for row in (json.loads(line) for path in paths for line in gzip.decompress(path.read_bytes()).splitlines()):
        domain, headers = f"sito{len(found)}.it", (("content-type", "text/html; charset=utf-8"),)
        given = row.get(label)  # Of a list of labels, the first counts.
        bodies = [(path, body) for path, body in row["pages"].items() if isinstance(body, str)][:PAGES]
        pages = (reader.read(Response(f"http://{domain}{path}", 200, headers, body.encode())) for path, body in bodies)
        found.append(
            (Site(domain, Reason.READ, tuple(pages)), given[0] if isinstance(given, list) and given else given or None)
        )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--label", default="industry")
    options = parser.parse_args()
    labelled = read_sites(options.files, options.label)
    labels, count = {site.domain: label for site, label in labelled}, len(labelled)
    term_reader()
    started = time.process_time()
    terms = {site.domain: pack_terms(site) for site, _ in labelled}
    reading = time.process_time() - started
    words = sum(search_index.unpack_terms(packed).body.count(" ") for packed in terms.values())
    with tempfile.TemporaryDirectory() as folder, Store.open(f"{folder}/census.db", create=True) as store:
        with store.write() as connection:
            same = {"listed": True, "shuffle": 0, "status": "active", "reason": "read"}
            connection.execute(insert(records), [{"domain": domain, **same} for domain in labels])
            stored = [{"domain": site.domain, "stored_at": "", "packed": pack_site(site)} for site, _ in labelled]
            connection.execute(insert(sites), stored)
            started = time.process_time()
            search_index.save_terms(connection, terms)
        writing, size = time.process_time() - started, sum(len(row["packed"]) for row in stored)
        print(f"{count} sites of {words / count:.0f} terms, each stored in {size // count} bytes")
        print(
            f"CPU a site: {reading / count * 1000:.2f} ms for its terms, {writing / count * 1000:.2f} ms to write them"
        )
        sizes = Counter(filter(None, labels.values()))
        examples = [domain for domain, label in labels.items() if sizes[label] > TOP]
        examples = random.Random(0).sample(examples, min(EXAMPLES, len(examples)))
        with store.read() as connection:
            hits = {domain: sites_like(connection, domain, limit=TOP).hits for domain in examples}
    right = sum(labels[hit.domain] == labels[domain] for domain in examples for hit in hits[domain])
    by_chance = sum((sizes[labels[domain]] - 1) / (count - 1) for domain in examples) / len(examples)
    print(f"precision at {TOP} of {len(examples)}: {right / TOP / len(examples):.2f} (chance {by_chance:.2f})")


if __name__ == "__main__":
    main()
