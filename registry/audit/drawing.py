"""Draw an audit's sample, and store it with its night and inclusion probabilities."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from crawler.core.errors import InputError
from registry.audit.planning import FEWEST, AuditPlan, Goal, plan_audit
from registry.audit.strata import Frame, read_strata
from registry.audit.weights import Weight
from registry.core.report_request import BUSINESSES, NAMES, NONE, SITES, UNITS
from registry.store import Store
from registry.store.aliases import merged_names
from registry.store.audit_frame import count_classes, read_frame
from registry.store.audits import Audit, AuditItem, DrawnStratum, save_audit
from registry.store.night_summaries import read_night_summaries
from registry.store.taxonomies import find_taxonomy

Aliases = Mapping[str, set[str]]  # By unit.


class FramePlace(NamedTuple):
    stratum: str
    weight: float
    rank: int  # Among the stratum's names of that weight, in their order.


class Chosen(NamedTuple):
    position: int  # In the audit.
    probability: float  # That a listed name like it was reached, and then drawn.


def draw_audit(store: Store, goal: Goal, *, seed: int, at: str) -> int:
    """Return the new audit's number. The same records, goal and seed give the same sample."""
    with store.read() as connection:
        nights = read_night_summaries(connection)
        if not nights or not nights[-1].finished_at:
            raise InputError("an audit is drawn from a finished night, and this store's last night is not one")
        frame = read_strata(connection, find_taxonomy(connection, goal.taxonomy, goal.dictionaries))
        plan = plan_audit(frame, goal)
        aliases = {unit: merged_names(connection, unit) for unit in UNITS}
        items, strata = _sample(connection, plan, frame, choose(plan, random.Random(seed)), aliases)
        versions, counted = _counted(connection, goal.taxonomy, aliases)
    not_reached, unsampled = frame.weights.waiting.untried.total(), frame.weights.unsampled
    audit = Audit(
        0, at, nights[-1].id, versions, goal.taxonomy, goal.category, seed, strata, counted, not_reached, unsampled
    )
    with store.write() as connection:
        return save_audit(connection, audit, items)


def choose(plan: AuditPlan, source: random.Random) -> dict[FramePlace, Chosen]:
    """Choose each stratum's names, with a chance in proportion to the listed names that each stands for.

    Each stratum's first few come first in the audit, so that estimates start early. The rest are spread evenly.
    """
    chosen = []
    for stratum, drawn in zip(plan.strata, plan.drawn, strict=True):
        chances = _chances(stratum.weights, drawn)
        places = [
            FramePlace(stratum.name, weight, rank)
            for weight, count in _rounded(stratum.weights, chances, source).items()
            for rank in source.sample(range(stratum.weights[weight]), count)
        ]
        if len(chances) > 1:
            source.shuffle(places)
        for turn, place in enumerate(places):
            when = turn - FEWEST + source.random() if turn < FEWEST else (turn + source.random()) / drawn
            chosen.append((when, place, chances[place.weight] / place.weight))
    return {place: Chosen(position, chance) for position, (_, place, chance) in enumerate(sorted(chosen), 1)}


def _chances(names: Mapping[float, int], drawn: int) -> dict[float, float]:
    """The chance that a name of each weight is drawn: in proportion to its weight, but at most 1."""
    chances, size = {}, sum(weight * count for weight, count in names.items())
    for weight in sorted(names, reverse=True):
        chances[weight] = min(drawn * weight / size, 1)
        if chances[weight] == 1:
            drawn, size = drawn - names[weight], size - weight * names[weight]
    return chances


def _rounded(names: Mapping[float, int], chances: Mapping[float, float], source: random.Random) -> dict[float, int]:
    """How many names of each weight to draw. Systematic rounding keeps the total, and each chance on average."""
    total = source.random() if len(chances) > 1 else 0.5
    counts = {}
    for weight, chance in chances.items():
        before, total = total, total + chance * names[weight]
        counts[weight] = min(math.floor(total) - math.floor(before), names[weight])
    return counts


def _sample(
    connection: Connection, plan: AuditPlan, frame: Frame, chosen: Mapping[FramePlace, Chosen], aliases: Aliases
) -> tuple[list[AuditItem], list[DrawnStratum]]:
    """Find the chosen names, and the size of each stratum in each unit."""
    joined = {part: stratum.name for stratum in plan.strata for part in stratum.parts}
    ranks = Counter[tuple[str, float]]()
    counts: dict[tuple[str, str], Counter[Weight]] = defaultdict(Counter)
    items = []
    for domain, part, cell in read_frame(connection, frame.taxonomy, frame.weights.waiting):
        name, weight = joined[part], frame.weights.of(cell)
        units = [unit for unit in UNITS if domain not in aliases[unit]]
        for unit in units:
            counts[name, unit][weight] += 1
        if found := chosen.get(FramePlace(name, weight.total, ranks[name, weight.total])):
            items.append(
                AuditItem(0, domain, found.position, name, found.probability, SITES in units, BUSINESSES in units)
            )
        ranks[name, weight.total] += 1
    strata = [DrawnStratum(stratum.name, drawn, {}) for stratum, drawn in zip(plan.strata, plan.drawn, strict=True)]
    for stratum in strata:
        for unit in UNITS:
            set_sizes(stratum, unit, counts[stratum.name, unit])
    return items, strata


def set_sizes(stratum: DrawnStratum, unit: str, counts: Counter[Weight]) -> None:
    """Note how much of the whole list a stratum is, from the weights of its reached names."""
    stratum.sizes[unit] = sum(weight.total * names for weight, names in counts.items())
    stratum.guessed[unit] = sum(weight.guessed * names for weight, names in counts.items())
    stratum.variances[unit] = sum(weight.sampled * (weight.sampled - 1) * names for weight, names in counts.items())


def _counted(
    connection: Connection, taxonomy: str, aliases: Aliases
) -> tuple[list[str], dict[str, dict[str, dict[str, int]]]]:
    """The versions that made the records, and the counts of each category and sector in each unit."""
    by_unit = dict(zip(aliases, count_classes(connection, taxonomy, list(aliases.values())), strict=True))
    counted = {}
    for unit, counts in by_unit.items():
        categories, sectors = Counter[str](), Counter[str]()
        for found, count in counts.items():
            categories[found.category or NONE] += count
            sectors[found.sector or NONE] += count
        counted[unit] = {"category": dict(categories), "sector": dict(sectors)}
    return sorted({found.version for found in by_unit[NAMES] if found.version}), counted
