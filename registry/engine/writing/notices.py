"""Find the hosts whose working sites have all turned at once into one page, a blank or a notice."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from crawler.core.status import Reason, Status
from registry.core.packing import PackedRecord, unpack_site
from registry.core.record import NIGHT
from registry.engine.writing.replacing import Stored, is_last_doubtful_night, is_same_site
from registry.review.recheck import shared_words, vocabulary
from registry.store import saving, tries
from registry.store.database import in_chunks
from registry.store.dimensions import subnet

# "Many" of a host's working sites is at least one of these counts, and over its share of those visited tonight.
MANY = ((10, 0.1), (5, 0.5))
FEWEST_ALIKE = 3
ALIKE = 0.6  # The share of their words that two copies of a notice have in common. A notice may name the domain.
NOTICE_WORDS = 60  # A stored site with fewer may itself be a notice that lasted.
MAX_PAGES_COMPARED = 100
_FEWEST = min(count for count, _ in MANY)


@dataclass
class HostNotice:
    """What one host showed in place of its sites."""

    host: str  # An address, or a /24 or /48.
    sites: int  # Its working sites that were visited tonight.
    held: set[str] = field(default_factory=set)  # The names whose records stand. The others' change is believed.
    digests: set[str] = field(default_factory=set)
    addresses: set[str] = field(default_factory=set)


class _Change(NamedTuple):
    domain: str
    address: str
    digest: str | None
    words: set[str] | None  # Of a page that passed for a working site.
    has_lasted: bool


def may_be_notice(old: Stored, new: PackedRecord) -> bool:
    """A quick test of whether a working site has become something else, while its host stayed the same."""
    row = new.row
    if old["status"] != Status.ACTIVE or old["source"] != NIGHT or row["status"] == Status.UNSEEN:
        return False
    if old["digest"] == row["digest"] or set(row["addresses"].split()).isdisjoint((old["addresses"] or "").split()):
        return False
    if row["status"] != Status.ACTIVE:
        return bool(row["status"] == Status.PARKED or row["reason"] == Reason.NO_HOME_PAGE)
    return bool(row["pages_read"] <= 1 or old["title"] != row["title"] or old["redirects_to"] != row["redirects_to"])


def find_notices(connection: Connection, patience: int) -> list[HostNotice]:
    """Judge the records that `may_be_notice` deferred. The notices that hold the most records come first."""
    suspects = {row.domain: row.address for row in tries.deferred_replies(connection)}
    if len(suspects) < _FEWEST:
        return []
    sites = dict(tries.count_known_sites(connection))
    notices: list[HostNotice] = []
    groupings: tuple[Callable[[str], str], ...] = (str, subnet)
    for host_of in groupings:
        known = {domain for notice in notices for domain in notice.held}
        totals, by_host = Counter[str](), defaultdict[str, dict[str, str]](dict)
        for address, count in sites.items():
            totals[host_of(address)] += count
        for domain, address in suspects.items():
            by_host[host_of(address)][domain] = address
        for host, names in by_host.items():
            if _is_many(len(names), totals[host]) and names.keys() - known:
                turned = _turned_alike(list(_changes(connection, names, patience)))
                held = [change for change in turned if not change.has_lasted and change.domain not in known]
                if held and _is_many(len(turned), totals[host]):
                    digests = {change.digest for change in held if change.digest}
                    addresses = {change.address for change in held}
                    notices.append(HostNotice(host, totals[host], {c.domain for c in held}, digests, addresses))
    return sorted(notices, key=lambda notice: (-len(notice.held), notice.host))


def _is_many(count: int, total: int) -> bool:
    return any(count >= fewest and count > share * total for fewest, share in MANY)


def _changes(connection: Connection, addresses: Mapping[str, str], patience: int) -> Iterator[_Change]:
    """Those of the names that no longer show their own site. A name that forwards as before follows its target."""
    before: dict[str, Stored] = {}
    for some in in_chunks(addresses):
        before |= saving.read_before(connection, some)
    old_copies = Counter(old["digest"] for old in before.values())
    for domain, address in addresses.items():
        new = msgspec.msgpack.decode(tries.read_deferred(connection, domain), type=PackedRecord)
        old, words = before[domain], None
        if old["redirects_to"] and old["redirects_to"] == new.row["redirects_to"]:
            continue
        if new.row["status"] == Status.ACTIVE:
            growth = new.row["words"] / max(1, old["words"] or 0)
            is_redesigned_mirror = old_copies[old["digest"]] >= FEWEST_ALIKE and growth > 0.5
            is_back = (old["words"] or 0) < NOTICE_WORDS and growth > 2
            if not new.site or is_redesigned_mirror or is_back or is_same_site(connection, old, new):
                continue
            words = vocabulary(unpack_site(new.site).pages[:1]) - {*domain.split(".")}
        has_lasted = is_last_doubtful_night(old, Reason.HOST_NOTICE, patience)
        yield _Change(domain, address, new.row["digest"], words, has_lasted)


def _turned_alike(changes: Sequence[_Change]) -> list[_Change]:
    """Leave out the names that have each got a new site of their own."""
    copies = Counter(change.digest for change in changes)
    turned, groups = [], list[list[_Change]]()
    for change in changes:
        if change.words is None or copies[change.digest] >= FEWEST_ALIKE:
            turned.append(change)
        elif alike := next((g for g in groups if shared_words(g[0].words or set(), change.words) >= ALIKE), None):
            alike.append(change)
        elif len(groups) < MAX_PAGES_COMPARED:
            groups.append([change])
    return turned + [change for group in groups if len(group) >= FEWEST_ALIKE for change in group]
