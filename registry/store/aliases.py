"""Find the active names that are aliases: the same site, or the same business, as another name."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, or_, select

from registry.core.report_request import BUSINESSES, NAMES
from registry.store.dimensions import is_active
from registry.store.records import current
from registry.store.tables.records import records

MIRROR_WORDS = 50  # Below this, two sites may have the same text by chance.
# A language's folder and an index file are still the home page. A deeper page may be one business's on a portal.
_HOME = re.compile(
    r"(?:[a-z]{2}(?:[-_][a-z]{2})?/?)?(?:(?:index|home|default)(?:\.\w+)?/?)?(?:\?(?:lang|utm_).*)?", re.I
)
_name, _stored = current.c, records.c


def merged_names(connection: Connection, unit: str) -> set[str]:
    """The names not to count in this unit, since another name of their site or business is counted."""
    if unit == NAMES:
        return set()
    shares_something = [
        _name.redirects_to.is_not(None),
        _name.domain.in_(select(_stored.redirects_to).where(_stored.redirects_to.is_not(None))),
        _name.digest.in_(_repeated(_stored.digest)),
    ]
    if unit == BUSINESSES:
        shares_something.append(_name.vat_number.in_(_repeated(_stored.vat_number)))
    columns = _name["domain", "redirects_to", "final_url", "digest", "words", "vat_number"]
    # The first of a group stands for it: a labelled name, then one with a site of its own, then the surest.
    order = (_name.label.is_(None), _name.redirects_to.is_not(None), _name.confidence.desc(), _name.domain)
    query = select(*columns).where(is_active(), or_(*shares_something)).order_by(*order)
    groups = _Groups()
    with connection.execute(query.execution_options(yield_per=10_000)) as rows:
        for row in rows:
            groups.add(row.domain, keys_of(row, unit))
    return groups.all_but_firsts()


def _repeated(column: ColumnElement[Any]) -> Select[Any]:
    """The values that several records share. Names of any status count, so that an index is enough to answer."""
    return select(column).where(column.is_not(None)).group_by(column).having(func.count() > 1)


def keys_of(row: Sequence[Any], unit: str) -> Iterator[Hashable]:
    """The keys of a name's site or business. Names that share any key are merged."""
    domain, target, final_url, digest, words, vat_number = row
    page = (final_url or domain).split("://", 1)[-1].removeprefix("www.").rstrip("/")
    yield "page", page
    host, _, path = page.partition("/")
    if not target or (host == target and _HOME.fullmatch(path)):
        yield "home", target or domain
    if digest and (words or 0) >= MIRROR_WORDS:
        yield "text", digest
    if unit == BUSINESSES and vat_number:
        yield "vat", vat_number


class _Groups:
    """A union-find structure, in which the earliest name is always its group's root."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._parents: list[int] = []
        self._first_with: dict[Hashable, int] = {}

    def add(self, name: str, keys: Iterator[Hashable]) -> None:
        number = len(self._names)
        self._names.append(name)
        self._parents.append(number)
        for key in keys:
            if (other := self._first_with.setdefault(key, number)) != number:
                first, second = sorted((self._root(other), self._root(number)))
                self._parents[second] = first

    def _root(self, number: int) -> int:
        parents = self._parents
        while parents[number] != number:
            parents[number] = parents[parents[number]]
            number = parents[number]
        return number

    def all_but_firsts(self) -> set[str]:
        return {name for number, name in enumerate(self._names) if self._parents[number] != number}
