"""Lay an audit's estimates beside a report's counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from crawler.core.errors import InputError
from registry.audit.interval import Sampled, estimate
from registry.core.report_request import BUSINESSES, NAMES, SITES, ReportRequest
from registry.reports.shares import APART, Classes, is_agrifood
from registry.store.records import CANNOT_TELL, PARKED_LABEL
from registry.store.tables.reports import audit_items, audits
from registry.store.tally import NONE, share

FEWEST_ANSWERS = 2  # In each stratum, before there is an estimate.
SECTORS_GIVEN = 0.9  # Of the sites must have a sector in their answer, for sectors to be corrected.
_UNTOLD = {"id": CANNOT_TELL, "name": "Reviewers could not tell", "count": None, "share": None}


class AuditAnswer(NamedTuple):
    category: str  # Or parked, or cannot-tell.
    sector: str | None


class AnsweredStratum(NamedTuple):
    size: int
    answers: Counter[AuditAnswer]


def correct(
    connection: Connection, report: dict[str, Any], request: ReportRequest, categories: Classes, sectors: Classes
) -> None:
    """From the audit asked for, or the latest that has answers enough."""
    report.update(audit=None, pending_audit=None)
    tables = report["categories"], report["sectors"]
    for table in tables:
        table.update(corrected=False, corrected_of=None)
    query = select(audits).order_by(audits.c.id.desc())
    found = connection.execute(query if request.audit is None else query.where(audits.c.id == request.audit)).all()
    if request.audit is not None and not found:
        raise InputError(f"there is no audit {request.audit}")
    for audit in found:
        items = read_items(connection, audit.id)
        if not _has_answers_enough(items):
            report["pending_audit"] = report["pending_audit"] or progress(audit, items)
            continue
        strata = strata_of(audit, items, request.count)
        counted = audit.counted[request.count]
        _correct_categories(report["categories"], strata, categories, counted["category"])
        _correct_sectors(report["sectors"], strata, sectors, counted["sector"])
        active = corrected(strata, lambda answer: answer.category != PARKED_LABEL, parked_too=True)
        for table in tables:
            table["corrected_of"] = active["count"] if table["corrected"] else None
            if request.suppresses:
                _without_small_counts(table)
        report["audit"] = progress(audit, items) | {
            "night_is_current": audit.night == report["night"]["id"],
            "model_is_current": set(audit.versions) >= {used["version"] for used in report["versions"]["records"]},
            "active": {name: active[name] for name in ("count", "low", "high")},
            "strata": [] if request.suppresses else strata_table(audit, items),
        }
        return


def _without_small_counts(table: dict[str, Any]) -> None:
    """The pool was chosen by today's counts, and protects neither the audit night's nor the sample's."""
    for row in (*table["rows"], table.get("agrifood")):
        if row and row["corrected"]:
            row["corrected"].update(counted_then=None, hits=None)


def read_items(connection: Connection, audit: int) -> dict[str, list[Row[Any]]]:
    """By stratum, in order."""
    items = defaultdict(list)
    for item in connection.execute(select(audit_items).where(audit_items.c.audit == audit).order_by("position")):
        items[item.stratum].append(item)
    return dict(items)


def _has_answers_enough(items: dict[str, list[Row[Any]]]) -> bool:
    return bool(items) and all(
        sum(item.answer is not None for item in some) >= min(FEWEST_ANSWERS, len(some)) for some in items.values()
    )


def progress(audit: Row[Any], items: dict[str, list[Row[Any]]]) -> dict[str, Any]:
    answers = Counter(item.answer for some in items.values() for item in some)
    last = max((item.position for some in items.values() for item in some if item.answer), default=0)
    drawn = sum(stratum["drawn"] for stratum in audit.strata)
    return {
        **{name: getattr(audit, name) for name in ("id", "night", "drawn_at", "versions", "category", "seed")},
        "drawn": drawn,
        "answered": answers.total() - answers[None],
        "open": answers[None],
        "passed_over": sum(not item.answer and item.position < last for some in items.values() for item in some),
        "cannot_tell": answers[CANNOT_TELL],
        "erased": drawn - answers.total(),
    }


def strata_table(audit: Row[Any], items: dict[str, list[Row[Any]]]) -> list[dict[str, Any]]:
    return [
        {
            "name": stratum["name"],
            "size": stratum["sizes"][NAMES],
            "drawn": stratum["drawn"],
            "probability": stratum["drawn"] / stratum["sizes"][NAMES],
            "answered": sum(item.answer is not None for item in items.get(stratum["name"], ())),
        }
        for stratum in audit.strata
    ]


def strata_of(audit: Row[Any], items: dict[str, list[Row[Any]]], unit: str) -> list[AnsweredStratum]:
    """The sampled names that stand for a site are a random sample of their stratum's sites; likewise for businesses."""
    strata = []
    for stratum in audit.strata:
        if size := stratum["sizes"][unit]:
            answers = Counter(
                AuditAnswer(item.answer, item.sector)
                for item in items.get(stratum["name"], ())
                if item.answer and {SITES: item.is_site, BUSINESSES: item.is_business}.get(unit, True)
            )
            # Nothing is known of a stratum whose items were all erased, or are all aliases.
            strata.append(AnsweredStratum(size, answers or Counter({AuditAnswer(CANNOT_TELL, None): 1})))
    return strata


def corrected(
    strata: Sequence[AnsweredStratum], is_hit: Callable[[AuditAnswer], bool], *, parked_too: bool = False
) -> dict[str, Any]:
    """A share is of the names that reviewers did not call parked, unless `parked_too`."""
    sampled = []
    for size, answers in strata:
        counted = {answer: n for answer, n in answers.items() if parked_too or answer.category != PARKED_LABEL}
        hits = sum(count for answer, count in counted.items() if is_hit(answer))
        sampled.append(Sampled(size, hits, sum(counted.values()) - hits, answers.total() - sum(counted.values())))
    return asdict(estimate(sampled)) | {"hits": sum(stratum.hits for stratum in sampled)}


def _correct_categories(
    table: dict[str, Any], strata: Sequence[AnsweredStratum], classes: Classes, then: dict[str, int]
) -> None:
    _fill(table, strata, lambda answer: answer.category, classes, then)
    if total := table["agrifood"]:
        total["corrected"] = corrected(strata, lambda a: is_agrifood(a.category))
        total["corrected"]["counted_then"] = sum(count for key, count in then.items() if is_agrifood(key))


def _correct_sectors(
    table: dict[str, Any], strata: Sequence[AnsweredStratum], classes: Classes, then: dict[str, int]
) -> None:
    # By weight: the agrifood answers, whose sector goes without saying, are many and stand for few.
    given: dict[bool, float] = {True: 0, False: 0}
    for size, answers in strata:
        for answer, count in answers.items():
            if answer.category not in (PARKED_LABEL, CANNOT_TELL):
                given[answer.sector is not None] += count * size / answers.total()
    if given[True] > SECTORS_GIVEN * sum(given.values()):
        _fill(table, strata, lambda answer: answer.sector or CANNOT_TELL, classes, then)


def _fill(
    table: dict[str, Any],
    strata: Sequence[AnsweredStratum],
    said: Callable[[AuditAnswer], str],
    classes: Classes,
    then: dict[str, int],
) -> None:
    answered = {classes.row_of(said(a)) for _, answers in strata for a in answers if a.category != PARKED_LABEL}
    for key in sorted(answered - classes.names.keys(), key=lambda key: (key == CANNOT_TELL, key)):
        table["rows"].append(
            dict(_UNTOLD)
            if key == CANNOT_TELL
            else {"id": key, "name": key, "count": 0, "share": share(0, table["of"])}
        )

    def figures(key: str) -> dict[str, Any]:
        counted = sum(count for value, count in then.items() if classes.row_of(value) == key)
        found = corrected(strata, lambda answer: classes.row_of(said(answer)) == key)
        return found | {"counted_then": None if key == CANNOT_TELL else counted}

    for row in table["rows"]:
        # Reviewers give the sites that were counted apart a real class.
        row["corrected"] = None if row["id"] in (*APART, NONE) else figures(row["id"])
    table["corrected"] = True
