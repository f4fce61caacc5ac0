"""Time `topic next` and `topic apply` on a store of generated sites.

    python benchmarks/topic_speed.py FOLDER [--sites N]

Each site has about 600 words on three pages, drawn from a few texts of the shipped corpus and from the lexicon by
frequency. One in 500 hires out bicycles. The store is made once in FOLDER, and kept.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from classify.learning.examples import corpus
from classify.lexicon import load_lexicon
from crawler.core.site import Block, Page, Site
from crawler.core.status import Reason
from registry.store import Store
from registry.store.packing import pack
from registry.store.saving import save_archived
from registry.topics.profiles import backfill_profiles
from support.stores import active

ONE_IN = 500
BIKES = [
    "Noleggio biciclette e mountain bike",
    "Affitta una bici elettrica per un giorno",
    "Tariffe del noleggio bici",
    "Caschi, lucchetti e seggiolini compresi",
    "E-bike a ore per la pista ciclabile",
    "Consegna della bicicletta in hotel",
]


def generate(db: Path, count: int) -> None:
    chance, forms = random.Random(1), load_lexicon().forms["it"]
    texts = [it.site.pages[0] for it in corpus() if it.site.pages[0].language == "it"]
    texts = [page for page in texts if "bici" not in f"{page.title} {page.blocks}".lower()]
    words = [word for word, key in forms.trie.items() if forms.rarity[key] < 60]
    running = chance.choices(words, [10 ** (-forms.rarity[forms.trie[word]] / 10) for word in words], k=1_000_000)

    def site(number: int) -> Site:
        domain, pages = f"sito{number}.it", []
        for path in ("", "chi-siamo", "servizi"):
            text, start = chance.choice(texts), chance.randrange(len(running) - 150)
            title, own = text.title, [block.text for block in text.blocks]
            if number % ONE_IN == 0 and not path:
                title, *own = chance.sample(BIKES, 4)
            blocks = tuple(map(Block, [*own, " ".join(running[start : start + 150])]))
            pages.append(Page(f"https://{domain}/{path}", title, "it", blocks=blocks, words=200))
        return Site(domain, Reason.READ, tuple(pages))

    with Store.open(db, create=True) as store:
        for start in range(0, count, 500):
            sites = map(site, range(start, min(count, start + 500)))
            with store.write() as connection:
                captures = [(pack(active(it.domain), it), "2026-01-01T00:00:00Z") for it in sites]
                save_archived(connection, captures, at="2026-01-01T00:00:00Z")
        began = time.process_time()
        backfill_profiles(store)
        print(f"profiles: {(time.process_time() - began) / count * 1000:.2f} ms a site, reading its text included")


def timed(db: Path, *words: str) -> list[str]:
    command = [sys.executable, "-m", "registry", *words, "--db", str(db)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(
        f"{' '.join(words[:2]):14} {usage.ru_utime + usage.ru_stime:6.1f} s of CPU, {usage.ru_maxrss >> 10} MB",
        flush=True,
    )
    return output.split()


def in_topic(domain: str) -> bool:
    return int(domain.removeprefix("sito").removesuffix(".it")) % ONE_IN == 0


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sites", type=int, default=50_000)
    asked = parser.parse_args()
    db, labels = asked.folder / "topics.db", asked.folder / "labels.csv"
    if not db.exists():
        asked.folder.mkdir(parents=True, exist_ok=True)
        generate(db, asked.sites)
    timed(db, "topic", "add", "bikes", "noleggio biciclette")
    for _ in range(5):
        domains = timed(db, "topic", "next", "bikes")
        labels.write_text("".join(f"{domain},{'yes' if in_topic(domain) else 'no'}\n" for domain in domains))
        timed(db, "labels", "import", str(labels), "--taxonomy", "bikes")
    timed(db, "topic", "apply", "bikes")
    found = timed(db, "export", "--taxonomy", "bikes", "--category", "yes", "--fields", "domain", "--format", "csv")[1:]
    print(
        f"found {len(found):,} sites, {sum(map(in_topic, found)):,} rightly, of {len(range(0, asked.sites, ONE_IN)):,}"
    )
    timed(db, "topic", "remove", "bikes")


if __name__ == "__main__":
    main()
