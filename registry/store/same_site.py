"""Find the names that share one site, by the rules that reports count sites with."""

from collections.abc import Hashable, Iterable
from typing import Any

from sqlalchemy import Connection, Row, select

from crawler.core.status import Status
from registry.core.report_request import SITES
from registry.store.aliases import MIRROR_WORDS, keys_of
from registry.store.tables.records import records

_record = records.c
# A query that starts with these columns gives rows that `by_site` can group.
SITE_COLUMNS = _record["domain", "redirects_to", "final_url", "digest", "words", "vat_number", "status"]
SiteRow = Row[*tuple[Any, ...]]


def _keys(row: SiteRow) -> set[Hashable]:
    """Parked names share their pages by the thousand, and are still no one site."""
    site: Any = row[:6]
    return set(keys_of(site, SITES)) if row.status == Status.ACTIVE else {row.domain}


def by_site(rows: Iterable[SiteRow]) -> list[list[SiteRow]]:
    """The groups are in the order of their first rows."""
    listed = list(rows)
    parents = list(range(len(listed)))

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = parents[parents[number]]
            number = parents[number]
        return number

    first_with: dict[Hashable, int] = {}
    for number, row in enumerate(listed):
        for key in _keys(row):
            if (other := first_with.setdefault(key, number)) != number:
                first, second = sorted((root(other), root(number)))
                parents[second] = first
    groups: dict[int, list[SiteRow]] = {}
    for number, row in enumerate(listed):
        groups.setdefault(root(number), []).append(row)
    return list(groups.values())


def same_site(connection: Connection, domain: str, limit: int | None = None) -> list[SiteRow]:
    """The record of this name first, then those of its site's other names. Empty for an unknown name.

    With a `limit`, each kind of alias is looked for only that far, which is enough to show some.
    """
    query = select(*SITE_COLUMNS, _record.title)
    own = connection.execute(query.where(_record.domain == domain)).first()
    if own is None or own.status != Status.ACTIVE:
        return [own] if own else []
    home = own.redirects_to or domain
    related = [_record.domain == home, _record.redirects_to == home]
    if own.digest and (own.words or 0) >= MIRROR_WORDS:
        related.append(_record.digest == own.digest)
    found = {row.domain: row for which in related for row in connection.execute(query.where(which).limit(limit))}
    return by_site([own, *(found[name] for name in sorted(found) if name != domain)])[0]
