"""Correct a report's counts by the answers to an audit."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass

import msgspec
from sqlalchemy import Connection

from classify.taxonomy import Taxonomy
from crawler.core.errors import InputError
from registry.audit.interval import Sample, Survey
from registry.audit.weights import weight_class
from registry.core.report_request import BUSINESSES, NAMES, NONE, SITES, ReportRequest
from registry.reports.figures import (
    AuditSummary,
    ClassRow,
    ClassTable,
    Corrected,
    CountInterval,
    StratumRow,
    UsedAudit,
    Versions,
    share,
)
from registry.reports.shares import APART, Classes, is_positive
from registry.store.audits import Audit, AuditItem, read_audit_items, read_audits
from registry.store.records import CANNOT_TELL, PARKED_LABEL

FEWEST_ANSWERS = 2  # In each stratum, before there is an estimate.
SECTORS_GIVEN = 0.9  # Of the sites must have a sector in their answer, for sectors to be corrected.
AnswerOf = Callable[[AuditItem], Hashable]


@dataclass(frozen=True)
class AuditAnswers:
    """An audit with its items, read in one unit."""

    audit: Audit
    items: Sequence[AuditItem]
    unit: str = NAMES

    @property
    def answered(self) -> list[AuditItem]:
        """The sampled names that stand for a site are a random sample of the sites, and likewise for businesses."""
        return [
            item
            for item in self.items
            if item.answer and {SITES: item.is_site, BUSINESSES: item.is_business}.get(self.unit, True)
        ]

    @property
    def are_enough(self) -> bool:
        drawn = Counter(item.stratum for item in self.items)
        answered = Counter(item.stratum for item in self.items if item.answer)
        return bool(drawn) and all(answered[name] >= min(FEWEST_ANSWERS, count) for name, count in drawn.items())

    def survey(self, answer_of: AnswerOf) -> Survey:
        """The list's active and parked names. One that reviewers call parked answers None."""
        by_stratum = defaultdict(list)
        for item in self.answered:
            by_stratum[item.stratum].append(
                (None if item.answer == PARKED_LABEL else answer_of(item), item.probability)
            )
        samples: dict[Hashable, Sample] = defaultdict(Sample)
        for stratum in self.audit.strata:
            if size := stratum.sizes[self.unit]:
                # Nothing is known of a stratum whose items were all erased, or are all aliases.
                answers = by_stratum[stratum.name] or [(CANNOT_TELL, 1.0)]
                guessed, total = stratum.guessed.get(self.unit, 0), sum(1 / chance for _, chance in answers)
                for answer, chance in answers:
                    part, sample = 1 / chance / total, samples[stratum.name, weight_class(1 / chance)]
                    sample.add(answer, 1, part * (size - guessed), part * guessed)
                    sample.variance += part * stratum.variances.get(self.unit, 0)
        return Survey(list(samples.values()), self.audit.unsampled or 0)

    def summary(self) -> AuditSummary:
        audit, answers = self.audit, Counter(item.answer for item in self.items)
        last = max((item.position for item in self.items if item.answer), default=0)
        drawn = sum(stratum.drawn for stratum in audit.strata)
        return AuditSummary(
            *(audit.id, audit.night, audit.drawn_at, audit.versions, audit.taxonomy, audit.category, audit.seed),
            not_reached=audit.not_reached,
            drawn=drawn,
            answered=answers.total() - answers[None],
            open=answers[None],
            passed_over=sum(not item.answer and item.position < last for item in self.items),
            cannot_tell=answers[CANNOT_TELL],
            erased=drawn - answers.total(),
        )


def choose_audit(
    connection: Connection, taxonomy: str, request: ReportRequest
) -> tuple[AuditAnswers | None, AuditSummary | None]:
    """The audit asked for, or the latest with answers enough; and a later one that has too few."""
    audits = [audit for audit in read_audits(connection) if request.audit in (None, audit.id)]
    if request.audit is not None and not audits:
        raise InputError(f"there is no audit {request.audit}")
    if request.audit is not None and audits[0].taxonomy != taxonomy:
        raise InputError(f"audit {request.audit} is of the taxonomy {audits[0].taxonomy}, and not of {taxonomy}")
    pending = None
    for audit in (audit for audit in audits if audit.taxonomy == taxonomy):
        answers = AuditAnswers(audit, read_audit_items(connection, audit.id), request.count)
        if answers.are_enough:
            return answers, pending
        pending = pending or answers.summary()
    return None, pending


def describe_audit(answers: AuditAnswers, night: int, versions: Versions, request: ReportRequest) -> UsedAudit:
    audit, answered = answers.audit, Counter(item.stratum for item in answers.items if item.answer)
    active = answers.survey(lambda item: True).estimate({True, CANNOT_TELL})
    strata = [
        StratumRow(one.name, round(one.sizes[NAMES]), one.drawn, one.drawn / one.sizes[NAMES], answered[one.name])
        for one in audit.strata
    ]
    return UsedAudit(
        **msgspec.structs.asdict(answers.summary()),
        night_is_current=audit.night == night,
        model_is_current=set(audit.versions) >= {used.version for used in versions.records},
        active=CountInterval(active.count, active.low, active.high),
        strata=[] if request.suppresses else strata,
    )


def correct_categories(
    table: ClassTable, classes: Classes, taxonomy: Taxonomy, answers: AuditAnswers, request: ReportRequest
) -> None:
    then = answers.audit.counted[answers.unit]["category"]
    _correct_rows(table, classes, answers, lambda item: item.answer, then)
    if table.total:
        parts = {
            key
            for key in (*then, *(item.answer for item in answers.items))
            if key and is_positive(key, taxonomy.default)
        }
        counted = sum(then.get(key, 0) for key in parts)
        table.total.corrected = _corrected(answers, lambda item: item.answer, parts, counted)
    _hide_counts(table, request)


def correct_sectors(table: ClassTable, classes: Classes, answers: AuditAnswers, request: ReportRequest) -> None:
    """Correct the table if nearly all the sites' answers give a sector."""
    # By weight: the answers whose sector goes without saying may be many, and stand for few.
    given = answers.survey(lambda item: CANNOT_TELL if item.answer == CANNOT_TELL else item.sector is not None)
    if given.estimate({True}, {True, False}, draws=2).share > SECTORS_GIVEN:
        then = answers.audit.counted[answers.unit]["sector"]
        _correct_rows(table, classes, answers, lambda item: item.sector or CANNOT_TELL, then)
        _hide_counts(table, request)


def _correct_rows(
    table: ClassTable,
    classes: Classes,
    answers: AuditAnswers,
    said: Callable[[AuditItem], str | None],
    then: dict[str, int],
) -> None:
    def row_of(item: AuditItem) -> str:
        return classes.row_of(said(item))

    survey = answers.survey(row_of)
    sites = survey.answers - {None}
    for key in sorted(map(str, sites - classes.names.keys()), key=lambda key: (key == CANNOT_TELL, key)):
        untold = ClassRow(key, "Reviewers could not tell", None, None)
        table.rows.append(untold if key == CANNOT_TELL else ClassRow(key, key, 0, share(0, table.of)))
    for row in table.rows:
        # Reviewers give the sites that were counted apart a real class.
        if row.id not in (*APART, NONE) or row.id in sites:
            counted = sum(count for value, count in then.items() if classes.row_of(value) == row.id)
            row.corrected = _corrected(answers, row_of, {row.id}, None if row.id == CANNOT_TELL else counted, survey)
    table.corrected, table.corrected_of = True, survey.estimate(sites, draws=2).count


def _corrected(
    answers: AuditAnswers, answer_of: AnswerOf, hits: Collection[str], then: int | None, survey: Survey | None = None
) -> Corrected:
    """The share is of the names that reviewers did not call parked."""
    survey = survey or answers.survey(answer_of)
    found = survey.estimate(hits, survey.answers - {None})
    count = sum(item.answer != PARKED_LABEL and answer_of(item) in hits for item in answers.answered)
    return Corrected(**msgspec.structs.asdict(found), hits=count, counted_then=then)


def _hide_counts(table: ClassTable, request: ReportRequest) -> None:
    """The pool was chosen by today's counts, and so protects neither the audit night's nor the sample's."""
    for row in (*table.rows, table.total) if request.suppresses else ():
        if row and row.corrected:
            row.corrected.counted_then = row.corrected.hits = None
