"""Which archived domains and captures mention an entity."""

from collections.abc import Generator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Subquery, and_, distinct, func, or_, select

from crawler.core.clock import stamp
from crawler.warc.captures import unpack_times, year_of
from registry.store.tables.archive import archive_mentions, archive_urls

MIN_URLS = 3  # An entity in fewer URLs of the store is left out.
_mention, _url = archive_mentions.c, archive_urls.c
_urls = func.count(distinct(_mention.url_id))


def kept_mentions(*conditions: ColumnElement[bool]) -> Subquery:
    """The mentions of the entities that enough URLs hold. The conditions choose among entities."""
    entity = _mention.name, _mention.kind
    kept = select(*entity).where(*conditions).group_by(*entity).having(_urls >= MIN_URLS).subquery()
    same = and_(kept.c.name == _mention.name, kept.c.kind == _mention.kind)
    return select(archive_mentions).join(kept, same).subquery()


def _named(spelling: str) -> ColumnElement[bool]:
    """One word also finds the names of two that it is part of."""
    return _mention.name == spelling if " " in spelling else (" " + _mention.name + " ").contains(f" {spelling} ")


def _chosen(spellings: Sequence[str], kind: str | None, year: int | None) -> Subquery:
    conditions = [or_(*map(_named, spellings))] if spellings else []
    kept = kept_mentions(*conditions, *([_mention.kind == kind] if kind else []))
    return select(kept).where(kept.c.year == year).subquery() if year else kept


def count_mentions(
    connection: Connection, spellings: Sequence[str], kind: str | None = None, year: int | None = None
) -> Generator[dict[str, Any], None, None]:
    """With a name's spellings, the domains that mention it. With none, the entities. Most URLs first."""
    found = _chosen(spellings, kind, year).c
    keys = [found.name, found.kind, found.domain] if spellings else [found.name, found.kind]
    urls = func.count(distinct(found.url_id)).label("urls")
    years = func.min(found.year).label("first_year"), func.max(found.year).label("last_year")
    query = select(*keys, urls, func.sum(found.captures).label("captures"), *years).group_by(*keys)
    with connection.execute(query.order_by(urls.desc(), *keys).execution_options(yield_per=500)) as rows:
        yield from (row._asdict() for row in rows)


def list_captures(
    connection: Connection, spellings: Sequence[str], kind: str | None = None, year: int | None = None
) -> Generator[dict[str, Any], None, None]:
    """Each capture of a URL that mentions the name."""
    found = _chosen(spellings, kind, year).c
    query = (
        select(found.name, found.kind, found.domain, _url.url, found.year, _url.times)
        .join(archive_urls, and_(_url.domain == found.domain, _url.id == found.url_id))
        .order_by(found.name, found.kind, found.domain, _url.url, found.year)
    )
    with connection.execute(query.execution_options(yield_per=500)) as rows:
        for row in rows:
            about = {"name": row.name, "kind": row.kind, "domain": row.domain, "url": row.url}
            yield from (about | {"time": stamp(time)} for time in unpack_times(row.times) if year_of(time) == row.year)
