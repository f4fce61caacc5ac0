"""The names that an audit samples from, in strata by the machine's answer and score."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter

from sqlalchemy import ColumnElement, Connection, and_, case, func, select

from classify.taxonomy import NON_AGRIFOOD
from crawler.core.status import Reason, Status
from registry.core.record import NIGHT
from registry.store.tables.records import records

SURE = 0.8
SCORE_BANDS = (0.01, 0.05, 0.2)
PARKED, UNREAD = "parked", "little or unreadable text"
_name = records.c

# A forward to a platform was never followed, so a reviewer would have nothing to judge.
IN_FRAME = and_(
    _name.listed,
    _name.source == NIGHT,
    _name.status.in_([Status.ACTIVE.value, Status.PARKED.value]),
    _name.reason != Reason.PLATFORM.value,
)
STRATUM: ColumnElement[str] = case(
    (_name.status == Status.PARKED.value, PARKED),
    (and_(_name.category != NON_AGRIFOOD, _name.confidence >= SURE), _name.category + ", sure"),
    (_name.category != NON_AGRIFOOD, _name.category + ", unsure"),
    (_name.caveat.is_not(None), UNREAD),
    *((_name.agrifood_score < top, f"{NON_AGRIFOOD}, score under {top}") for top in SCORE_BANDS),
    else_=f"{NON_AGRIFOOD}, score from {SCORE_BANDS[-1]}",
)


@dataclass(frozen=True)
class Stratum:
    name: str
    parts: tuple[str, ...]  # The values of STRATUM that it joins.
    size: int
    category: str | None  # The machine's. None for parked names, and for several categories joined.
    confidence: float  # The mean.
    score: float  # The mean chance of being agrifood.

    @property
    def is_agrifood(self) -> bool:
        return self.name != PARKED and self.category != NON_AGRIFOOD


def read_strata(connection: Connection) -> list[Stratum]:
    means = (func.avg(_name.confidence), func.avg(_name.agrifood_score))
    query = select(STRATUM, func.count(), func.min(_name.category), *means).where(IN_FRAME).group_by(STRATUM)
    return [
        Stratum(name, (name,), size, category, confidence or 0.0, score or 0.0)
        for name, size, category, confidence, score in sorted(connection.execute(query), key=itemgetter(0))
    ]


def coarser(strata: Iterable[Stratum], kept: str | None) -> list[Stratum]:
    """At most five strata, for a small audit. The category `kept` has one of its own."""
    groups: dict[str, list[Stratum]] = {}
    for stratum in strata:
        if stratum.is_agrifood:
            name = kept if kept and stratum.category == kept else "agrifood"
        elif stratum.name == PARKED:
            name = PARKED
        else:
            clear = stratum.name != UNREAD and stratum.score < SCORE_BANDS[1]
            name = f"{NON_AGRIFOOD}, {'clear' if clear else 'doubtful'}"
        groups.setdefault(name, []).append(stratum)
    return [_joined(name, parts) for name, parts in sorted(groups.items())]


def _joined(name: str, parts: list[Stratum]) -> Stratum:
    size = sum(part.size for part in parts)
    return Stratum(
        name,
        tuple(part.name for part in parts),
        size,
        parts[0].category if len({part.category for part in parts}) == 1 else None,
        sum(part.confidence * part.size for part in parts) / size,
        sum(part.score * part.size for part in parts) / size,
    )
