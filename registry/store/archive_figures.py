"""Count what the archives hold, by year and category. docs/archives.md says what each figure counts."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Row,
    Select,
    Subquery,
    and_,
    case,
    cast,
    distinct,
    func,
    select,
)

from registry.store.database import Store
from registry.store.mentions import kept_mentions
from registry.store.records import current
from registry.store.tables.archive import archive_domains, archive_urls, archive_years

UNKNOWN = "unknown"
MIN_GUESS_CONFIDENCE = 0.5
TOP_ENTITIES = 10
DOMINANT_SHARE = 0.1

Group = dict[str, Any]
_domain = archive_domains.c
# As in a night's figures, a site with a caveat is in no category for what its pages say.
_from_pages = and_(current.c.category.is_not(None), current.c.caveat.is_(None))
_from_urls = _domain.confidence >= MIN_GUESS_CONFIDENCE
_categories = (
    select(
        _domain.domain,
        case((_from_pages, current.c.category), (_from_urls, _domain.guess), else_=UNKNOWN).label("category"),
        case((_from_pages, "pages"), (_from_urls, "urls"), else_="none").label("origin"),
    )
    .outerjoin(current, current.c.domain == _domain.domain)
    .subquery()
)


def archive_figures(store: Store) -> dict[str, Any] | None:
    """Ready for JSON. None when no archive was read."""
    with store.read() as connection:
        origin = _categories.c.origin
        origins = dict(connection.execute(select(origin, func.count()).group_by(origin)).all())
        if not origins:
            return None
        years, categories = _groups(connection, ("year",)), _groups(connection, ("year", "category"))
        return {
            "domains": sum(origins.values()),
            "unfinished_domains": connection.scalar(select(func.count()).where(~_domain.summarised)),
            "captures": sum(year["captures"] for year in years),
            "urls": connection.scalar(select(func.count()).where(archive_urls.c.succeeded)),
            "category_from": {name: origins.get(name, 0) for name in ("pages", "urls", "none")},
            "years": [
                year | {"categories": [_without_year(group) for group in categories if group["year"] == year["year"]]}
                for year in years
            ],
        }


def _without_year(group: Group) -> Group:
    return {name: value for name, value in group.items() if name != "year"}


def _total(column: ColumnElement[Any]) -> ColumnElement[int]:
    return cast(func.sum(column), BigInteger)  # PostgreSQL would give a decimal.


def _with_category(rows: Any) -> Subquery:
    return select(rows, _categories.c.category).join(_categories, _categories.c.domain == rows.c.domain).subquery()


def _groups(connection: Connection, names: tuple[str, ...]) -> list[Group]:
    """A group for each value of the named columns."""
    groups: dict[tuple[Any, ...], Group] = defaultdict(dict)

    def rows(query: Select[Any]) -> Iterator[tuple[Group, Row[Any]]]:
        return ((groups[row[: len(names)]], row) for row in connection.execute(query))

    counts = _with_category(archive_years).c
    keys = [counts[name] for name in names]
    urls, captures = _total(counts.urls).label("urls"), _total(counts.captures).label("captures")
    totals = select(*keys, func.count(distinct(counts.domain)).label("domains"), captures, urls).group_by(*keys)
    for group, row in rows(totals):
        group.update(row._asdict(), urls_with_entity=0, entity_share=0.0, languages={}, entities=[], dominant=[])
    languages = select(*keys, counts.language, urls).group_by(*keys, counts.language)
    for group, row in rows(languages.order_by(urls.desc(), counts.language)):
        group["languages"][row.language] = row.urls
    by_domain = select(*keys, counts.domain, captures).group_by(*keys, counts.domain).subquery()
    for group, row in rows(_top(by_domain, names, ("captures",), ("domain",), round(1 / DOMINANT_SHARE))):
        share = row.captures / group["captures"]
        if share >= DOMINANT_SHARE and share > min(2 / group["domains"], 0.75):
            group["dominant"].append({"domain": row.domain, "captures": row.captures, "share": round(share, 4)})

    mentions = _with_category(kept_mentions()).c
    keys, entity = [mentions[name] for name in names], (mentions.name, mentions.kind)
    for group, row in rows(select(*keys, func.count(distinct(mentions.url_id)).label("urls")).group_by(*keys)):
        group.update(urls_with_entity=row.urls, entity_share=round(row.urls / group["urls"], 4))
    by_entity = select(*keys, *entity, func.count().label("urls"), _total(mentions.captures).label("captures"))
    top = _top(
        by_entity.group_by(*keys, *entity).subquery(), names, ("urls", "captures"), ("name", "kind"), TOP_ENTITIES
    )
    for group, row in rows(top):
        group["entities"].append({"name": row.name, "kind": row.kind, "urls": row.urls, "captures": row.captures})
    return [groups[key] for key in sorted(groups)]


def _top(
    rows: Subquery, within: tuple[str, ...], most: tuple[str, ...], ties: tuple[str, ...], count: int
) -> Select[Any]:
    order = [*(rows.c[name].desc() for name in most), *(rows.c[name] for name in ties)]
    rank = func.row_number().over(partition_by=[rows.c[name] for name in within], order_by=order)
    ranked = select(rows, rank.label("rank")).subquery()
    return select(ranked).where(ranked.c.rank <= count).order_by(ranked.c.rank)
