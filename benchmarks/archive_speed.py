"""Read, filter and store generated captures, then annotate their URLs. Rates are for the CPU time of one process.

python benchmarks/archive_speed.py FOLDER [--captures 10000000] [--shuffled] [--read-only]
"""

import argparse
import gzip
import random
import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from crawler.core.textfile import read_entries
from registry.archive.language import FREQUENCIES
from registry.archive.url_words import read_names
from registry.engine.archives import ArchiveReader, identify, scratch_database
from registry.store import Store

PAPER_CAPTURES = 321_711_369
DIGEST = "A" * 32
CAPTURES_A_URL, URLS_A_DOMAIN = 10, 500


def lines(captures: int, shuffled: bool) -> Iterator[str]:
    """Each URL has words of its own, so no cache helps. Shuffled, its captures are as far apart as they can be."""
    bands = (line.split() for _, line in read_entries(FREQUENCIES))
    words = [word for language, zipf, *band in bands if language == "it" and float(zipf) > 3.5 for word in band]
    places = sorted("-".join(name) for name in read_names("entities/places.txt", None))
    chance, urls = random.Random(0), captures // CAPTURES_A_URL
    for number in range(captures):
        url = number % urls if shuffled else number // CAPTURES_A_URL
        slug = [words[hash((url, place)) % len(words)] for place in range(4)] + [places[url % len(places)]] * (
            url % 5 == 0
        )
        is_page, site = url % 10 > 1, f"sito{url // URLS_A_DOMAIN}"
        path = f"/{words[url % 12]}/{'-'.join(slug)}-{url}.{'html' if is_page else 'jpg'}"
        when = f"{chance.randint(2000, 2012)}{chance.randint(1, 12):02}{chance.randint(1, 28):02}12{number % 60:02}00"
        status = 404 if url % 20 == 3 or chance.random() < 0.1 else 200
        kind = "text/html" if is_page or status == 404 else "image/jpeg"
        yield f"it,{site}){path} {when} http://www.{site}.it{path} {kind} {status} {DIGEST} - - 2258 {number} a.gz\n"


class Stage:
    def __init__(self) -> None:
        self._start = time.process_time()

    def end(self, name: str, captures: int, urls: int) -> None:
        took, peak = time.process_time() - self._start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(
            f"{name}: {took:.1f} s, {captures / took:,.0f} captures/s, {urls / took:,.0f} kept URLs/s, peak {peak} MB,",
            f"{PAPER_CAPTURES / captures * took / 3600:.2f} h for the paper's",
            flush=True,
        )
        self._start = time.process_time()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--captures", type=int, default=10_000_000)
    parser.add_argument("--shuffled", action="store_true")
    parser.add_argument("--read-only", action="store_true", help="stop before language and entities")
    arguments = parser.parse_args()
    captures, folder = arguments.captures, arguments.folder
    folder.mkdir(parents=True)
    with gzip.open(index := folder / "index.cdx.gz", "wt", compresslevel=1, encoding="utf-8") as file:
        file.writelines(lines(captures, arguments.shuffled))

    with Store.open(folder / "census.db", create=True) as store:
        stage, reader = Stage(), ArchiveReader(store, (), sys.exit, lambda _: None)
        with scratch_database() as scratch:
            reader.add_captures([identify(index)], scratch)
        assert reader.counts["captures"] == captures
        urls = reader.counts["kept urls"]
        print(f"{captures:,} captures; kept {reader.counts['kept captures']:,} of {urls:,} URLs")
        stage.end("read, filter and store", captures, urls)
        if arguments.read_only:
            return

        from classify.classifier import SiteClassifier
        from registry.archive.annotation import Annotator
        from registry.archive.summaries import Summariser
        from registry.store.archive_figures import archive_figures

        annotator, guess = Annotator(), SiteClassifier.load().guess_from_words
        stage = Stage()
        with store.read() as connection:
            for (url,) in connection.exec_driver_sql("SELECT url FROM archive_urls WHERE succeeded"):
                annotator.annotate(url)
        stage.end("language and entities alone", captures, urls)
        Summariser(store, annotator, guess, "2000-01-01T00:00:00Z").run()
        stage.end("language and entities, with guesses, hierarchies and storing", captures, urls)
        archive_figures(store)
        stage.end("the report's figures", captures, urls)
    print(f"store: {(folder / 'census.db').stat().st_size >> 20} MB")


if __name__ == "__main__":
    main()
