"""Time `search`, `topic next` and `topic apply` on a store of generated sites.

python benchmarks/question_speed.py DB [--sites 1000000] [--texts 20000] [--words 1500]

DB is a SQLite path or a PostgreSQL URL, and one that already has sites is measured as it is. Words are drawn by their
frequency in running Italian text, and one in twenty comes from the site's own few subjects. One site in 500 hires out
bicycles. Reading a million texts takes over an hour, so only `--texts` are distinct: each is stored and indexed under
many names, each time with 20 invented words of its own. No query or table shares work between such copies.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import zstandard
from sqlalchemy import func, insert, select, text

from classify.lexicon import load_lexicon
from classify.profiles import profile_of
from crawler.core.site import Block, Page, Site
from crawler.core.status import Reason
from registry.core.packing import pack_site
from registry.core.search_terms import Terms, term_reader
from registry.search import search, sites_like
from registry.store import Store, search_index
from registry.store.profiles import save_profiles
from registry.store.tables.records import records, sites
from registry.topics.profiles import shipped_reader

PAGES, BLOCK_WORDS, BATCH, ONE_IN, OWN_WORDS = 8, 12, 1000, 500, 20
REGIONS = {"Lombardia": 60, "Toscana": 25, "Lazio": 14, "Molise": 1}
QUERIES = ("zafferano", "noleggio biciclette", "vino", '"a casa"', "anno casa", "di")
BIKES = (
    "Noleggio biciclette e mountain bike",
    "Affitta una bici elettrica per un giorno",
    "Tariffe del noleggio bici",
    "Caschi, lucchetti e seggiolini compresi",
    "E-bike a ore per la pista ciclabile",
    "Consegna della bicicletta in hotel",
)
_AS_LETTERS = str.maketrans("0123456789", "ghilmnopqr")


class Text(NamedTuple):
    title: str
    site: bytes
    terms: Terms
    profile: bytes


def generate(count: int, words: int) -> Iterator[Site]:
    forms, draw, chance = load_lexicon().forms["it"], np.random.default_rng(0), random.Random(0)
    spelt = np.array([forms.trie.restore_key(key) for key in range(len(forms.trie))], object)
    rarity = np.frombuffer(forms.rarity, np.uint8)
    shares = np.cumsum(10 ** (rarity / -10))
    content = np.flatnonzero((rarity > 35) & (rarity < 56))
    for number in range(count):
        size = max(40, int(draw.gamma(2, words / 2)))
        keys, subjects = shares.searchsorted(draw.random(size) * shares[-1]), draw.choice(content, 10)
        keys[::20] = draw.choice(subjects, len(keys[::20]))
        said = spelt[keys].tolist()
        blocks = [Block(" ".join(said[at : at + BLOCK_WORDS])) for at in range(0, size, BLOCK_WORDS)]
        title = " ".join([*spelt[subjects[:3]], *said[:3]])
        if number % ONE_IN == 0:
            title, *own = chance.sample(BIKES, 4)
            blocks = [*map(Block, own), *blocks]
        pages = (
            Page(f"https://sito.it/{n}", title, "it", blocks=tuple(blocks[n::PAGES]), words=size // PAGES)
            for n in range(PAGES)
        )
        yield Site("sito.it", Reason.READ, tuple(pages))


def fill(store: Store, count: int, distinct: int, words: int) -> None:
    chance, writing, stored = random.Random(0), 0.0, 0
    texts = [
        Text(site.pages[0].title, pack_site(site), term_reader().read(site), profile_of(shipped_reader().read(site)))
        for site in generate(min(count, distinct), words)
    ]

    def own_terms(terms: Terms) -> bytes:
        invented = chance.randbytes(4 * OWN_WORDS).hex(" ", 4).translate(_AS_LETTERS)
        return zstandard.compress(msgspec.msgpack.encode(terms._replace(body=f"{terms.body}{invented} ")), 3)

    same = {"listed": True, "shuffle": 0, "source": "night", "status": "active", "reason": "read", "language": "it"}
    for start in range(0, count, BATCH):
        batch = {f"sito{n:07}.it": texts[n % len(texts)] for n in range(start, min(count, start + BATCH))}
        regions = chance.choices(list(REGIONS), list(REGIONS.values()), k=len(batch))
        rows = [{"domain": name, "title": batch[name].title, **same} for name in batch]
        terms = {name: own_terms(one.terms) for name, one in batch.items()}
        with store.write() as connection:
            connection.execute(insert(records), [row | {"region": at} for row, at in zip(rows, regions, strict=True)])
            packed = [
                {"domain": name, "stored_at": "2026-03-01T01:00:00Z", "packed": batch[name].site} for name in batch
            ]
            connection.execute(insert(sites), packed)
            started = time.process_time()
            search_index.save_terms(connection, terms)
            save_profiles(connection, {name: one.profile for name, one in batch.items()})
        writing += time.process_time() - started
        stored += sum(len(one.site) for one in batch.values())
    print(f"writing the index and profiles: {writing / count * 1000:.2f} ms of this process's CPU a site")
    print(f"disk: {disk_bytes(store) / count / 1000:.1f} kB a site, of which {stored / count / 1000:.1f} are its text")


def disk_bytes(store: Store) -> int:
    used = "SELECT (page_count - freelist_count) * page_size"
    used += " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    with store.read() as connection:
        return connection.scalar(text(used if store.path else "SELECT pg_database_size(current_database())"))


def time_searches(store: Store) -> None:
    """In this process, the best of three. PostgreSQL works in another, so only the clock tells its time."""
    asks = {words: lambda connection, words=words: search(connection, words) for words in QUERIES}
    asks["--like"] = lambda connection: sites_like(connection, "sito0000001.it")
    for name, ask in asks.items():
        times = []
        for _ in range(3):
            with store.read() as connection:
                started, cpu = time.perf_counter(), time.process_time()
                result = ask(connection)
                times.append((time.perf_counter() - started, time.process_time() - cpu))
        matches = f"{'' if result.is_complete else '>'}{result.matches:,}"
        print(f"{name:22} {matches:>8} matches {min(times)[0]:6.3f} s, {min(cpu for _, cpu in times):.3f} s of CPU")


def run(db: str, *words: str) -> list[str]:
    """Run a command, print what it cost with its start, and return the words that it wrote."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "registry", *words, "--db", db], stdout=subprocess.PIPE, text=True
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    cost = f"{time.perf_counter() - started:6.1f} s, {usage.ru_utime + usage.ru_stime:6.2f} s of CPU"
    print(f"{' '.join(words)[:44]:44} {cost}, {usage.ru_maxrss >> 10} MB", flush=True)
    return output.split()


def in_topic(domain: str) -> bool:
    return int(domain.removeprefix("sito").removesuffix(".it")) % ONE_IN == 0


def time_commands(db: str, labels: Path) -> None:
    for words in QUERIES:
        run(db, "search", words)
    for options in (("vino", "--region", "Molise"), ("di", "--region", "Molise"), ("noleggio biciclette", "--widen")):
        run(db, "search", *options)
    run(db, "search", "--like", "sito0000001.it")
    run(db, "topic", "add", "bikes", "noleggio biciclette")
    for _ in range(5):
        domains = run(db, "topic", "next", "bikes")
        labels.write_text("".join(f"{domain},{'yes' if in_topic(domain) else 'no'}\n" for domain in domains))
        run(db, "labels", "import", str(labels), "--taxonomy", "bikes")
    run(db, "topic", "apply", "bikes")
    found = run(db, "export", "--taxonomy", "bikes", "--category", "yes", "--fields", "domain", "--format", "csv")[1:]
    print(f"found {len(found):,} sites, {sum(map(in_topic, found)):,} of them rightly")
    run(db, "topic", "remove", "bikes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db")
    parser.add_argument("--sites", type=int, default=1_000_000)
    parser.add_argument("--texts", type=int, default=20_000, help=f"Distinct ones. A multiple of {ONE_IN}.")
    parser.add_argument("--words", type=int, default=1500, help="Of a site, on average.")
    options = parser.parse_args()
    with Store.open(options.db, create=True) as store:
        with store.read() as connection:
            is_new = not connection.scalar(select(func.count()).select_from(sites))
        if is_new:  # A child's peak memory counts its parent's, so the measuring is left to a second run.
            fill(store, options.sites, options.texts, options.words)
            print("The store is ready. Run this again to measure it.")
            return
        with tempfile.TemporaryDirectory() as folder:
            time_commands(options.db, Path(folder, "labels.csv"))
        time_searches(store)


if __name__ == "__main__":
    main()
