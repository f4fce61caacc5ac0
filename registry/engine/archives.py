"""Read a set of archive files into a store: index them, replay the WARCs, merge the captures, summarise the domains."""

import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from crawler.core.errors import CensusError
from crawler.core.textfile import STANDARD_INPUT
from crawler.warc.files import Damage, open_archive
from crawler.warc.index import WarcIndex
from crawler.warc.records import is_warc
from registry.archive.cdx import read_cdx
from registry.archive.staging import CaptureStaging
from registry.core.settings import Settings
from registry.store import Store
from registry.store.saving import erased_digests, erasure_digest


@dataclass(frozen=True)
class ArchiveFile:
    path: Path
    is_warc: bool


def identify(path: Path) -> ArchiveFile:
    """Refuses a file of another kind. A pipe can be read only once, so it is taken for an index."""
    if path == STANDARD_INPUT or path.is_fifo():
        return ArchiveFile(path, is_warc=False)
    if is_warc(path):
        return ArchiveFile(path, is_warc=True)
    with open_archive(path) as stream:
        next(read_cdx(stream, Damage(path, lambda _: None)), None)
    return ArchiveFile(path, is_warc=False)


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """With no name, SQLite keeps it in an unlinked temporary file, which not even `kill -9` leaves behind."""
    with closing(sqlite3.connect("", isolation_level=None)) as scratch:
        scratch.execute("PRAGMA journal_mode = OFF")
        scratch.execute("PRAGMA cache_size = -16000")
        try:
            yield scratch
        except sqlite3.OperationalError as error:
            raise CensusError(f"working file in {tempfile.gettempdir()}: {error}; TMPDIR moves it") from error


class ArchiveReader:
    def __init__(
        self, store: Store, tlds: Sequence[str], warn: Callable[[str], None], progress: Callable[[str], None]
    ) -> None:
        self._store, self._warn, self._progress = store, warn, progress
        self._endings = tuple(f".{tld}" for tld in tlds) or ("",)
        with store.read() as connection:
            self._erased = erased_digests(connection)
        self.counts: Counter[str] = Counter()

    def _wanted(self, domain: str) -> bool:
        erased = self._erased and erasure_digest("domain", domain) in self._erased
        return domain.endswith(self._endings) and not erased

    def read(self, files: Sequence[ArchiveFile], settings: Settings, at: str) -> None:
        from classify.classifier import SiteClassifier
        from registry.archive.annotation import Annotator
        from registry.archive.summaries import Summariser

        # First, so that a fault in the model or a dictionary shows before hours of reading.
        classifier = SiteClassifier.load(settings.model, settings.crawl.dictionaries)
        summariser = Summariser(self._store, Annotator(settings.crawl.dictionaries), classifier.guess_from_words, at)
        with scratch_database() as scratch:
            index = self.add_captures(files, scratch)
            if any(file.is_warc for file in files):
                from registry.engine.replay import replay

                self._progress("replaying the visits")
                self.counts += replay(self._store, index, self._wanted, settings, at)
        self._progress("finding languages and entities")
        summariser.run()

    def add_captures(self, files: Sequence[ArchiveFile], scratch: sqlite3.Connection) -> WarcIndex:
        """Read, filter and store the captures of every file."""
        index, staging = WarcIndex(scratch), CaptureStaging(scratch, self._wanted)
        for file in files:
            self._progress(f"reading {file.path}")
            damage = Damage(file.path, self._warn)
            scratch.execute("BEGIN")
            if not file.is_warc:
                with open_archive(file.path) as stream:
                    staging.add(read_cdx(stream, damage))
            elif not index.add(damage):
                self._warn(f"{file.path}: holds no response of a web site")
            scratch.execute("COMMIT")
            damage.sum_up()
            self.counts["faults"] += damage.count
        index.finish()
        scratch.execute("BEGIN")
        staging.add(index.captures())
        staging.finish()
        scratch.execute("COMMIT")
        staging.merge_into(self._store)
        self.counts += staging.counts
        return index
