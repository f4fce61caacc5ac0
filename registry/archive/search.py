"""Which domains and captures mention an entity."""

from collections.abc import Generator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Subquery, and_, distinct, func, or_, select

from crawler.core.clock import stamp
from crawler.core.errors import InputError
from crawler.warc.captures import unpack_times, year_of
from registry.archive.entities import MIN_URLS, label
from registry.archive.url_words import name_words
from registry.store.tables.archive import archive_mentions, archive_urls

_mention, _url = archive_mentions.c, archive_urls.c
_urls = func.count(distinct(_mention.url_id))
_WITHOUT_UMLAUTS = str.maketrans("äöüÄÖÜ", "aouaou")  # URLs have both "suedtirol" and "sudtirol".


def kept_mentions(*conditions: ColumnElement[bool]) -> Subquery:
    """The mentions of the entities that enough URLs hold. The conditions choose among entities."""
    entity = _mention.name, _mention.kind
    kept = select(*entity).where(*conditions).group_by(*entity).having(_urls >= MIN_URLS).subquery()
    same = and_(kept.c.name == _mention.name, kept.c.kind == _mention.kind)
    return select(archive_mentions).join(kept, same).subquery()


def _named(name: str) -> ColumnElement[bool]:
    """The name as it is stored. One word also finds the names of two that it is part of."""
    stored = label(name_words(name))
    if stored is None:
        raise InputError(f"{name!r} cannot be an entity: a name has one or two words")
    spellings = sorted({stored, label(name_words(name.translate(_WITHOUT_UMLAUTS))) or stored})
    if " " in stored:
        return _mention.name.in_(spellings)
    return or_(*((" " + _mention.name + " ").contains(f" {spelling} ") for spelling in spellings))


def _chosen(name: str, kind: str | None, year: int | None) -> Subquery:
    conditions = [_named(name)] if name else []
    kept = kept_mentions(*conditions, *([_mention.kind == kind] if kind else []))
    return select(kept).where(kept.c.year == year).subquery() if year else kept


def count_mentions(
    connection: Connection, name: str, kind: str | None = None, year: int | None = None
) -> Generator[dict[str, Any], None, None]:
    """With a name, the domains that mention it. With none, the entities. Those with most URLs come first."""
    found = _chosen(name, kind, year).c
    keys = [found.name, found.kind, found.domain] if name else [found.name, found.kind]
    urls = func.count(distinct(found.url_id)).label("urls")
    years = func.min(found.year).label("first_year"), func.max(found.year).label("last_year")
    query = select(*keys, urls, func.sum(found.captures).label("captures"), *years).group_by(*keys)
    with connection.execute(query.order_by(urls.desc(), *keys).execution_options(yield_per=500)) as rows:
        yield from (row._asdict() for row in rows)


def list_captures(
    connection: Connection, name: str, kind: str | None = None, year: int | None = None
) -> Generator[dict[str, Any], None, None]:
    found = _chosen(name, kind, year).c
    query = (
        select(found.name, found.kind, found.domain, _url.url, found.year, _url.times)
        .join(archive_urls, and_(_url.domain == found.domain, _url.id == found.url_id))
        .order_by(found.name, found.kind, found.domain, _url.url, found.year)
    )
    with connection.execute(query.execution_options(yield_per=500)) as rows:
        for row in rows:
            about = {"name": row.name, "kind": row.kind, "domain": row.domain, "url": row.url}
            yield from (about | {"time": stamp(time)} for time in unpack_times(row.times) if year_of(time) == row.year)
