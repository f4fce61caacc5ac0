"""Generate a SQLite store of two nights in the proportions of .it, and time reports and exports on it.

python benchmarks/large_store.py FOLDER/census.db [--records 3500000] [--only generate|reports|register|exports]

Each row is its own. The packed details and texts are a few hundred, repeated, which makes none cheaper to read.
Every disagreement has a text, and one other site in twenty. An existing store is measured as it is.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from sqlalchemy import insert
from stdnum import luhn

from classify.taxonomy import NON_AGRIFOOD, load_categories, load_sectors
from crawler.core.clock import DAY, stamp
from crawler.core.site import Block, Page, Site
from crawler.core.status import Reason
from crawler.facts.places import default_places
from registry.core.packing import pack
from registry.core.record import Record
from registry.store import Store
from registry.store.saving import shuffle_of
from registry.store.tables.nights import nights

REPORT_SECONDS, EXPORT_MEGABYTES = 60, 500
VERSION, KINDS = "0a1b2c3d-4e5f6a7b", 24
REASONS = {"read": 660, "no-address": 150, "no-such-name": 50, "refused": 25, "no-home-page": 15, "placeholder": 25}
REASONS |= {"for-sale": 15, "default-page": 10, "forwards-to-platform": 5, "timeout": 25, "bot-wall": 12}
REASONS |= {"server-error": 8}
AGRIFOOD = {"restaurant": 24, "farmhouse": 12, "wine": 9, "agriculture": 8, "agrifood-other": 5, "pasta-bread": 4}
AGRIFOOD |= {"oil": 3, "breeding": 3, "meat": 2, "dairy": 2, "beverages": 2, "fishing": 1}
DISAGREE, FORWARD, MIRROR, SHOW_VAT = 100_000 / 3_500_000 / 0.66, 0.08, 0.02, 0.45
STEMS = ("agri", "bottega", "casa", "centro", "ditta", "gruppo", "hotel", "italia", "nuova", "studio", "terra", "villa")
COLUMNS = (
    "domain listed listed_since registrant list_region registered_on shuffle night seen_at read_at status reason "
    "address addresses name_servers final_url title language redirects_to certificate cms shop postcode province "
    "region vat_number pages_read pages_known words digest validators category secondary sector confidence caveat "
    "agrifood_score dictionary_category svm_category agreement version"
)
WIDTH = len(COLUMNS.split())


def vat_number(number: int) -> str:
    body = f"{number % 9_999_999 + 1:07}{number % 97 + 1:03}"
    return body + luhn.calc_check_digit(body)


def rows(count: int, began: float) -> Iterator[tuple[Any, ...]]:
    chance = random.Random(0)
    draw = chance.random

    def deck(weights: dict[Any, int]) -> Iterator[Any]:
        values, sums = list(weights), list(accumulate(weights.values()))
        while True:
            yield from chance.choices(values, cum_weights=sums, k=10_000)

    reasons = deck({(Reason(reason).status.value, reason): weight for reason, weight in REASONS.items()})
    categories, agrifood = deck(AGRIFOOD | {NON_AGRIFOOD: 925}), deck(AGRIFOOD)
    sectors = deck(dict.fromkeys(load_sectors(), 2) | {"C": 12, "F": 7, "G": 16, "J": 8, "M": 15, "S": 6})
    usual = {key: category.sector for key, category in load_categories().items()}
    divisions = {postcode: default_places().of_postcode(postcode) for postcode in default_places().postcodes[::30]}
    places = deck({(postcode, place.code, place.region): 1 for postcode, place in divisions.items()})
    languages = deck({"it": 880, "en": 85, "de": 25, "fr": 5, "es": 3, None: 2})
    systems = deck({None: 45, "WordPress": 38, "Joomla": 6, "Wix": 5, "PrestaShop": 3, "Shopify": 2, "Drupal": 1})
    times = [stamp(began + second) for second in range(0, 8 * 3600, 7)]
    earlier = ("", "", "", None)  # The last site of its own, for aliases to share.
    for number in range(count):
        stem = STEMS[number * len(STEMS) // count]
        domain, (status, reason), place = f"{stem}{number:07}.it", next(reasons), next(places)
        host, when = int(200_000 * draw() ** 6), times[number % len(times)]
        address = None if reason in ("no-address", "no-such-name") else f"10.{host >> 12}.{host >> 4 & 255}.{host & 15}"
        row = (domain, True, 1 + (draw() < 0.001), f"Registrant {int(count * draw() ** 2 / 2)}", place[2], "2015-06-01")
        row += (shuffle_of(domain), 2, when, when, status, reason, address, address or "", f"ns{host % 500}.example")
        if status != "active":
            yield row + (None,) * (WIDTH - len(row))
            continue
        kind, digest, category = draw(), f"{chance.getrandbits(64):016x}", next(categories)
        vat = vat_number(number - number % 2 * (draw() < 0.2)) if draw() < SHOW_VAT else None
        target = earlier[0] if kind < FORWARD and earlier[0] else None
        if kind < FORWARD + MIRROR and earlier[0]:
            _, digest, category, vat = earlier
        else:
            earlier = (domain, digest, category, vat)
        agree, is_agrifood = draw() > DISAGREE, category != NON_AGRIFOOD
        by_words = category if agree else NON_AGRIFOOD if is_agrifood else next(agrifood)
        confidence = round(0.995 - draw() ** 4 / 3 if agree else 0.4 + draw() / 2, 3)
        row += (f"https://www.{target or domain}/", f"{stem.title()} {number}: benvenuti nel nostro sito ufficiale")
        row += (next(languages), target, "valid", next(systems), draw() < 0.1, *(place if vat else (None,) * 3), vat)
        row += (10, 1 + int(80 * draw() ** 2), 2400, digest, f'{{"etag":"{digest}","last_modified":null}}', category)
        row += (next(agrifood) if is_agrifood and draw() < 0.15 else None, usual[category] or next(sectors), confidence)
        row += ("little-text" if draw() < 0.02 else None, confidence if is_agrifood else round(1 - confidence, 3) / 2)
        yield (*row, by_words, category, agree, VERSION)


def packed(category: str, kind: int) -> tuple[bytes | None, bytes | None]:
    """The details and the text of a site of ten pages, with a sitemap of a usual size."""
    chance = random.Random(f"{category} {kind}")
    words = [word for c in load_categories().values() for word in c.definition.lower().split() if word.isalpha()]

    def text(length: int) -> str:
        return " ".join(chance.choices(words, k=length))

    urls = [f"https://www.sito.example/{text(3).replace(' ', '-')}/" for _ in range(10 + kind)]
    blocks = [tuple(Block(text(30)) for _ in range(8)) for _ in range(10)]
    pages = tuple(Page(url, text(5), "it", blocks=some, words=240) for url, some in zip(urls, blocks, strict=False))
    evidence = [{"word": text(1), "weight": round(chance.random(), 2), "page": url} for url in urls[:6]]
    verdict = {"category": category, "confidence": 0.8, "evidence": evidence}
    children = [{"url": url, "title": text(3), "children": []} for url in urls[1:]]
    structure = {"sitemap": {"url": urls[0], "title": "Home", "children": children}, "depth": 1, "breadth": len(urls)}
    verdicts = {"dictionary": verdict, "svm": verdict}
    record = Record("sito.example", "active", "read", pages=tuple(urls[:10]), verdicts=verdicts, structure=structure)
    packed = pack(record, Site("sito.example", Reason.READ, pages))
    return packed.details, packed.site


# On the first night one name in a hundred had no site yet, and as many were of no agrifood category.
_FILL = f"""
INSERT INTO details SELECT domain, p.details FROM records r CROSS JOIN packed p
  ON p.category = r.category AND p.kind = shuffle % {KINDS};
INSERT INTO sites SELECT domain, read_at, p.site FROM records r CROSS JOIN packed p
  ON p.category = r.category AND p.kind = shuffle % {KINDS} WHERE NOT agreement OR shuffle % 20 = 0;
INSERT INTO history (domain, night, at, cause, status, reason, category, sector, version)
  SELECT domain, 1, :first, 'web', iif(shuffle % 100, status, 'no-site'), iif(shuffle % 100, reason, 'no-address'),
    CASE shuffle % 100 WHEN 0 THEN NULL WHEN 1 THEN iif(category IS NULL, NULL, '{NON_AGRIFOOD}') ELSE category END,
    iif(shuffle % 100, sector, NULL), version FROM records WHERE listed_since = 1;
INSERT INTO history (domain, night, at, cause, status, reason, category, sector, version)
  SELECT domain, 2, seen_at, 'web', status, reason, category, sector, version FROM records
  WHERE listed_since = 2 OR shuffle % 100 < 2
"""


def generate(path: Path, count: int) -> None:
    began = time.time() // DAY * DAY - DAY
    with Store.open(path, create=True) as store, store.engine.connect() as connection:
        run = connection.exec_driver_sql
        for setting in ("journal_mode = OFF", "synchronous = OFF", "cache_size = -400000"):
            run(f"PRAGMA {setting}")
        run("BEGIN")
        marks = ", ".join("?" * WIDTH)
        cursor: Any = connection.connection.cursor()
        cursor.executemany(f"INSERT INTO records ({COLUMNS.replace(' ', ', ')}) VALUES ({marks})", rows(count, began))
        run("CREATE TEMP TABLE packed (category, kind, details, site, PRIMARY KEY (category, kind))")
        kinds = [(key, kind, *packed(key, kind)) for key in (*AGRIFOOD, NON_AGRIFOOD) for kind in range(KINDS)]
        cursor.executemany("INSERT INTO packed VALUES (?, ?, ?, ?)", kinds)
        for statement in _FILL.split(";"):
            cursor.execute(statement, {"first": stamp(began - DAY)})
        statuses = dict(cursor.execute("SELECT replace(status, '-', '_'), count(*) FROM records GROUP BY status"))
        about = {"list_name": "it.txt", "list_digest": f"{count}-0", "version": VERSION, "release": "1.0.0"}
        about |= {"ending": "complete", "bad_lines": 0, "troubles": [], "names": count, "tried": count, "done": count}
        for night, start in ((1, began - DAY), (2, began)):
            times = {"started_at": stamp(start), "finished_at": stamp(start + 8 * 3600)}
            connection.execute(insert(nights).values(id=night, **about, **times, **statuses))
        connection.commit()


def write_register(path: Path, count: int) -> None:
    """As many businesses as names, of which about three in ten have a site."""
    chance, regions = random.Random(1), sorted({division.region for division in default_places().divisions})
    codes = ("01.21.00", "11.02.10", "25.62.00", "41.20.00", "47.11.40", "56.10.11", "62.01.00", "69.20.11", "96.02.01")
    with path.open("w", encoding="utf-8") as file:
        file.write("partita iva;codice ateco 2007;regione\n")
        file.writelines(f"{vat_number(n)};{chance.choice(codes)};{chance.choice(regions)}\n" for n in range(count))


def measure(db: Path, *arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one command, whose output is thrown away."""
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "registry", *arguments, "--db", db], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(arguments)}")
    seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
    wall = time.monotonic() - started
    print(f"{seconds:6.1f} s CPU {wall:6.1f} s wall {megabytes:6.0f} MB  {' '.join(arguments)}", flush=True)
    return seconds, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", type=Path)
    parser.add_argument("--records", type=int, default=3_500_000)
    parser.add_argument("--only", choices=("generate", "reports", "register", "exports"))
    options = parser.parse_args()
    db, over = options.db, False
    if not db.exists():
        db.parent.mkdir(parents=True, exist_ok=True)
        generate(db.with_suffix(".partial"), options.records)
        db.with_suffix(".partial").rename(db)
    if options.only in (None, "reports"):
        for more in ("--format html", "--category wine --by region", "--count sites", "--count businesses --by region"):
            over |= measure(db, "report", *more.split())[0] > REPORT_SECONDS
    if options.only in (None, "register"):
        write_register(register := db.with_name("register.csv"), options.records)
        measure(db, "report", "--register", str(register))
    if options.only in (None, "exports"):
        for file_format in ("parquet", "jsonl", "csv"):
            over |= measure(db, "export", "--format", file_format)[1] > EXPORT_MEGABYTES
    sys.exit("over the target" if over else 0)


if __name__ == "__main__":
    main()
