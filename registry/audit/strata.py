"""An audit's strata: the names that it samples from, grouped by the machine's answer and score."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from classify.taxonomy import Taxonomy
from registry.audit.weights import SamplingWeights
from registry.core.report_request import NONE
from registry.store.audit_frame import PARKED, SCORE_BANDS, UNREAD, FrameCount, count_frame
from registry.store.reach import SamplingCell, count_waiting


@dataclass(frozen=True)
class Stratum:
    name: str
    parts: tuple[str, ...]  # The finest strata that it joins.
    weights: Mapping[float, int]  # How many of its reached names stand for so many listed ones each.
    category: str | None  # The machine's. None for parked names, and for several categories joined.
    is_positive: bool  # The machine gave a category other than the taxonomy's default.
    confidence: float  # The mean.
    score: float  # The mean chance of being in any category but the default.

    @property
    def reached(self) -> int:
        return sum(self.weights.values())

    @property
    def size(self) -> float:
        """The listed names that it stands for."""
        return sum(weight * names for weight, names in self.weights.items())

    @property
    def variance(self) -> float:
        """Of `size`, as if each name had been reached independently, which overstates it."""
        return sum(weight * (weight - 1) * names for weight, names in self.weights.items())


@dataclass(frozen=True)
class Frame:
    """The strata of one taxonomy, and the weights of the names in them."""

    taxonomy: Taxonomy
    strata: list[Stratum]
    weights: SamplingWeights


def read_strata(connection: Connection, taxonomy: Taxonomy) -> Frame:
    waiting = count_waiting(connection)
    reached, by_stratum = Counter[SamplingCell](), defaultdict(list)
    for row in count_frame(connection, taxonomy, waiting):
        reached[row.cell] += row.names
        if row.stratum:
            by_stratum[row.stratum].append(row)
    weights = SamplingWeights(waiting, reached)
    return Frame(
        taxonomy, [_stratum(name, rows, weights, taxonomy) for name, rows in sorted(by_stratum.items())], weights
    )


def _stratum(name: str, rows: Sequence[FrameCount], weights: SamplingWeights, taxonomy: Taxonomy) -> Stratum:
    counts = Counter[float]()
    for row in rows:
        counts[weights.of(row.cell).total] += row.names
    category = None if name == PARKED else rows[0].category
    confidence, score = sum(row.confidence for row in rows), sum(row.score for row in rows)
    is_positive = name not in (PARKED, UNREAD) and category not in (None, taxonomy.default)
    return Stratum(name, (name,), counts, category, is_positive, confidence / counts.total(), score / counts.total())


def coarser(frame: Frame, kept: str | None) -> list[Stratum]:
    """Join the strata into at most five, for a small audit. The category `kept` has one of its own."""
    groups: dict[str, list[Stratum]] = {}
    negative = frame.taxonomy.default or NONE
    # A category may have the taxonomy's own name.
    positive = frame.taxonomy.id + ", the rest" * (frame.taxonomy.id == kept)
    for stratum in frame.strata:
        if stratum.is_positive:
            name = kept if kept and stratum.category == kept else positive
        elif stratum.name == PARKED:
            name = PARKED
        else:
            clear = stratum.name != UNREAD and stratum.score < SCORE_BANDS[1]
            name = f"{negative}, {'clear' if clear else 'doubtful'}"
        groups.setdefault(name, []).append(stratum)
    return [_joined(name, parts) for name, parts in sorted(groups.items())]


def _joined(name: str, parts: list[Stratum]) -> Stratum:
    size = sum(part.size for part in parts)
    return Stratum(
        name,
        tuple(part.name for part in parts),
        sum((Counter(part.weights) for part in parts), Counter[float]()),
        parts[0].category if len({part.category for part in parts}) == 1 else None,
        parts[0].is_positive,
        sum(part.confidence * part.size for part in parts) / size,
        sum(part.score * part.size for part in parts) / size,
    )
