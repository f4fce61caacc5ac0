"""Draw an audit's sample, and freeze it with its night and inclusion probabilities."""

import random
from collections import Counter
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select

from crawler.core.errors import InputError
from registry.audit.frame import IN_FRAME, STRATUM, read_strata
from registry.audit.planning import FEWEST, AuditPlan, Goal, plan_audit
from registry.core.report_request import BUSINESSES, SITES, UNITS
from registry.store import Store
from registry.store.aliases import merged_names
from registry.store.records import current
from registry.store.tables.nights import nights
from registry.store.tables.records import records
from registry.store.tables.reports import audit_items, audits
from registry.store.tally import ACTIVE, CATEGORY, NONE, SECTOR, tally, tally_of


def draw_audit(store: Store, goal: Goal, *, seed: int, at: str) -> int:
    """The new audit's number. The same records, goal and seed give the same sample."""
    with store.read() as connection:
        night = connection.execute(select(nights).order_by(nights.c.id.desc()).limit(1)).first()
        if night is None or not night.finished_at:
            raise InputError("an audit is drawn from a finished night, and this store's last night is not one")
        plan = plan_audit(read_strata(connection), goal)
        merged = {unit: merged_names(connection, unit) for unit in UNITS}
        items, sizes = _sample(connection, plan, choose(plan, random.Random(seed)), merged)
        versions, counted = _counted(connection, merged)
    strata = [
        {"name": stratum.name, "drawn": drawn, "sizes": {unit: sizes[stratum.name, unit] for unit in UNITS}}
        for stratum, drawn in zip(plan.strata, plan.drawn, strict=True)
    ]
    with store.write() as connection:
        audit: int = (connection.scalar(select(func.max(audits.c.id))) or 0) + 1
        about = {"drawn_at": at, "night": night.id, "versions": versions, "category": goal.category, "seed": seed}
        connection.execute(insert(audits).values(id=audit, strata=strata, counted=counted, **about))
        connection.execute(insert(audit_items), [{"audit": audit, **item} for item in items])
        # One may have been erased while the sample was drawn.
        held = select(records.c.domain).where(records.c.domain == audit_items.c.domain).exists()
        connection.execute(delete(audit_items).where(audit_items.c.audit == audit, ~held))
    return audit


def choose(plan: AuditPlan, source: random.Random) -> dict[tuple[str, int], int]:
    """The position in the audit of each chosen (stratum, rank within it).

    Each stratum's first few come first, so that estimates start early. The rest are spread evenly.
    """
    chosen = []
    for stratum, drawn in zip(plan.strata, plan.drawn, strict=True):
        for turn, rank in enumerate(source.sample(range(stratum.size), drawn)):
            when = turn - FEWEST + source.random() if turn < FEWEST else (turn + source.random()) / drawn
            chosen.append((when, stratum.name, rank))
    return {(name, rank): position for position, (_, name, rank) in enumerate(sorted(chosen), 1)}


def _sample(
    connection: Connection, plan: AuditPlan, positions: Mapping[tuple[str, int], int], merged: Mapping[str, set[str]]
) -> tuple[list[dict[str, Any]], Counter[tuple[str, str]]]:
    """The items, and the size of each stratum in each unit."""
    joined = {part: stratum.name for stratum in plan.strata for part in stratum.parts}
    probabilities = {s.name: drawn / s.size for s, drawn in zip(plan.strata, plan.drawn, strict=True)}
    ranks = dict.fromkeys(probabilities, 0)
    sizes = Counter({(stratum.name, unit): stratum.size for stratum in plan.strata for unit in UNITS})
    items = []
    query = select(records.c.domain, STRATUM).where(IN_FRAME).order_by(records.c.domain)
    with connection.execute(query.execution_options(yield_per=10_000)) as rows:
        for domain, part in rows:
            name = joined[part]
            is_site, is_business = domain not in merged[SITES], domain not in merged[BUSINESSES]
            if not is_business:
                sizes.subtract({(name, SITES): not is_site, (name, BUSINESSES): 1})
            if position := positions.get((name, ranks[name])):
                item = {"domain": domain, "position": position, "stratum": name, "probability": probabilities[name]}
                items.append(item | {"is_site": is_site, "is_business": is_business})
            ranks[name] += 1
    return items, sizes


def _counted(connection: Connection, merged: Mapping[str, set[str]]) -> tuple[list[str], dict[str, Any]]:
    columns = (CATEGORY, SECTOR, current.c.version)
    names, counted = tally(connection, columns, ACTIVE), {}
    for unit in UNITS:
        categories, sectors = Counter[str](), Counter[str]()
        for (category, sector, _), count in (names - tally_of(connection, columns, merged[unit])).items():
            categories[category or NONE] += count
            sectors[sector or NONE] += count
        counted[unit] = {"category": dict(categories), "sector": dict(sectors)}
    return sorted({version for _, _, version in names if version}), counted
