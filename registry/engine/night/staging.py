"""Stream a list into a temporary table, so that millions of names never sit in memory."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from crawler.core.errors import InputError
from registry.formats.lists import ListEntry, read_list
from registry.store import listing
from registry.store.dimensions import name_of_column
from registry.store.saving import erased_digests, erasure_digest, shuffle_of

log = logging.getLogger(__name__)

BAD_LINES_SHOWN = 100


@dataclass(frozen=True)
class ListSelection:
    """A list, and which part of it to crawl."""

    path: Path
    sample: int | None = None
    only: Path | None = None
    seed: int = 0
    keep: tuple[str, ...] = ()  # The headings of further columns to store.

    @property
    def kept_columns(self) -> dict[str, str]:
        """Those headings, by the name that `--by` takes for each."""
        return {name_of_column(heading): heading for heading in self.keep}

    @property
    def part(self) -> str | None:
        parts = [f"only {self.only.name}"] if self.only else []
        return ", ".join(parts + ([f"sample of {self.sample}"] if self.sample else [])) or None


@dataclass(frozen=True)
class Staged:
    listed: int
    names: int  # Those chosen from them.
    digest: str  # Of the set of names, whatever their order or the file's format.
    bad_lines: int


def stage(connection: Connection, selection: ListSelection) -> Staged:
    """Load the chosen names for this transaction, and log the list's bad lines."""
    bad = _BadLines(selection.path)
    listed = listing.stage_rows(connection, _rows(selection, bad, erased_digests(connection)))
    if selection.sample:
        listing.keep_sample(connection, selection.sample, selection.seed)
    count, digest = listing.staged_digest(connection)
    if not count:
        among = f" that {selection.only} names too" if selection.only else ""
        raise InputError(f"{selection.path}: no domain names{among}" + (f" ({bad.first[0]})" if bad.first else ""))
    bad.report()
    return Staged(listed, count, digest, bad.count)


class _BadLines:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.count = 0
        self.first: list[str] = []

    def add(self, line: int, cause: str) -> None:
        self.count += 1
        if self.count <= BAD_LINES_SHOWN:
            self.first.append(f"line {line}: {cause}")

    def report(self) -> None:
        for fault in self.first:
            log.warning("%s, %s", self._path, fault)
        if self.count:
            log.warning("%s: %s bad line(s) skipped", self._path, f"{self.count:,}")


def _rows(selection: ListSelection, bad: _BadLines, erased: set[str]) -> Iterator[listing.ListRow]:
    entries = read_list(selection.path, bad.add, selection.kept_columns)
    if selection.only:
        bad_choices = _BadLines(selection.only)
        wanted = {entry.domain for entry in read_list(selection.only, bad_choices.add)}
        bad_choices.report()
        entries = _chosen(entries, wanted, selection)
    for domain, registrant, region, date, registrar, kept in entries:
        if erased and (
            erasure_digest("domain", domain) in erased
            or (registrant and erasure_digest("registrant", registrant) in erased)
        ):
            continue
        yield domain, registrant or "", region or "", date or "", registrar or "", kept or "", shuffle_of(domain)


def _chosen(entries: Iterable[ListEntry], wanted: set[str], selection: ListSelection) -> Iterator[ListEntry]:
    missing = set(wanted)
    for entry in entries:
        if entry.domain in wanted:
            missing.discard(entry.domain)
            yield entry
    if missing and missing != wanted:
        log.warning("%s: %d name(s) are not in the list, such as %s", selection.only, len(missing), min(missing))
