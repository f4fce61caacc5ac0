"""The warnings and notes that come before a report's figures."""

from collections.abc import Iterator, Sequence

from crawler.core.clock import DAY, seconds_of
from registry.core.report_request import NAMES, NONE
from registry.reports.figures import NightFigures, Notice, Report
from registry.store.night_summaries import NightSummary

STALE_DAYS = 3
WARNING, NOTE = "warning", "note"
UNSAMPLED_SHARE = 0.005  # Of the list. More names than this with no sample are a warning, and fewer a note.
Found = Iterator[tuple[str, str, str]]


def notices(report: Report, nights: Sequence[NightSummary], now: float) -> list[Notice]:
    """The warnings come first."""
    if (night := report.night) is None:
        found = [(NOTE, "no-night", "No night has run on this store.")]
    else:
        found = [*_of_reach(report), *_of_night(report, night, now), *_of_changes(report, nights)]
        found += [*_of_answers(report), *_of_audit(report, night)]
    if minimum := report.min_group:
        found.append((NOTE, "suppressed", f"Groups of fewer than {minimum} are pooled, or hidden along with others."))
    return [Notice(*notice) for notice in sorted(found, key=lambda notice: notice[0] != WARNING)]


def _of_reach(report: Report) -> Found:
    funnel, estimate = report.funnel, report.estimate
    if not funnel.not_reached:
        return
    message = f"Names never reached: {funnel.not_reached:,} of {funnel.listed:,}. "
    message += "Plain counts are of the names reached, and are not representative of the list."
    yield WARNING, "not-reached", message + (" Quote the estimate for the whole list." if estimate else "")
    if estimate and estimate.unsampled:
        message = (
            f"No sample was reached of about {estimate.unsampled:,} of those names. The estimate takes them to be "
            "like others, which is a guess; its intervals allow them to be anything."
        )
        yield WARNING if estimate.unsampled > UNSAMPLED_SHARE * funnel.listed else NOTE, "unsampled", message
    if report.count != NAMES:
        message = "Aliases among the names not reached are unknown. So the estimate is of names"
        more = f", and corrected counts of {report.count} are too high." if report.audit else "."
        yield WARNING, "aliases-unknown", message + more


def _of_night(report: Report, night: NightFigures, now: float) -> Found:
    funnel = report.funnel
    name, progress = f"Night {night.id}", f"{night.done:,} of its {night.names:,} names"
    for trouble in night.troubles:
        yield WARNING, "trouble", f"{name} should not be trusted: {trouble['message']}."
    if not night.finished_at:
        yield WARNING, "unfinished", f"{name} has not finished: {progress} are done."
    elif night.done < night.names:
        full = len(night.full_addresses)
        cause = f" Addresses too full for one night: {full:,}. Their names are read in turns." if full else ""
        yield WARNING, "deadline", f"{name} stopped at its deadline with {progress} done.{cause}"
    if night.part:
        rest = "Other names keep their earlier records." if funnel.listed > night.names else ""
        message = f"{name} covered part of the list ({night.part}). {rest or 'The counts are of that part alone.'}"
        yield WARNING, "partial", message
    if night.finished_at and (days := (now - seconds_of(night.finished_at)) / DAY) >= STALE_DAYS:
        yield WARNING, "stale", f"The last night ended {days:.0f} days ago."
    if funnel.standing:
        yield NOTE, "standing", f"Names that could not be seen and keep an earlier answer: {funnel.standing:,}."
    if (versions := len(report.versions.records)) > 1:
        message = f"The categories come from {versions} versions of the model and dictionaries, until reclassified."
        yield NOTE, "versions", message


def _of_answers(report: Report) -> Found:
    """Where a taxonomy has a default or covers every site, a site with no category has not been answered."""
    missing = sum(row.count or 0 for row in report.categories.rows if row.id == NONE)
    if missing and (report.taxonomy.default or report.taxonomy.exhaustive or missing == report.categories.of):
        message = (
            f"{missing:,} of {report.categories.of:,} active {report.count} have no answer in {report.taxonomy.id}"
        )
        yield (
            WARNING,
            "unanswered",
            f"{message}, so its counts are too low. Reclassifying or applying a topic answers those with stored text.",
        )


def _of_changes(report: Report, nights: Sequence[NightSummary]) -> Found:
    span, last = report.changes, nights[-1].id
    compared = [night for night in nights if span and span.start <= night.id <= span.end]
    if troubled := [str(night.id) for night in compared if night.troubles and night.id != last]:
        which = f"night{'s' * (len(troubled) > 1)} {', '.join(troubled)}"
        yield WARNING, "changes", f"Our own trouble on {which} may pass for change in the web."
    if compared and (first := compared[0]).part and first.id != last:
        message = f"Night {first.id} covered part of the list ({first.part})"
        yield WARNING, "changes-partial", f"{message}, so names shown as new to the list may only be new to us."


def _of_audit(report: Report, night: NightFigures) -> Found:
    audit, pending = report.audit, report.pending_audit
    waiting = ""
    if pending:
        waiting = f"Audit {pending.id} has too few answers to be used: {pending.answered:,} of {pending.drawn:,}."
    if not audit:
        why = waiting or f"No audit of {report.taxonomy.id} has been drawn."
        message = (
            "The counts are uncorrected: they carry the classifier's errors, which can be large in a small category."
        )
        yield WARNING, "uncorrected", f"{message} {why}"
        return
    name = f"Audit {audit.id}"
    if waiting:
        yield NOTE, "audit-pending", waiting
    if audit.open:
        message = f"{name} has {audit.open:,} of {audit.drawn:,} items open, so its figures are provisional."
        if audit.passed_over:
            message += f" Reviewers passed over {audit.passed_over:,}; if those are the hard ones, they are biased."
        yield WARNING, "audit-partial", message
    if audit.not_reached is None and report.funnel.not_reached:
        message = f"{name} does not allow for names that were not reached, so it corrects the reached ones alone."
        yield WARNING, "audit-unweighted", f"{message} Draw another."
    if not audit.night_is_current:
        message = f"The corrected figures describe night {audit.night}, when {name.lower()} was drawn."
        yield WARNING, "audit-night", f"{message} The counted ones describe night {night.id}."
    if not audit.model_is_current:
        message = f"{name} was drawn under another model or dictionaries. Its figures hold for its night"
        yield WARNING, "audit-model", f"{message}, but do not measure the errors of today's counts."
    if audit.cannot_tell:
        message = f"Reviewers could not tell {audit.cannot_tell:,} of {audit.answered:,} audited names."
        yield (
            NOTE,
            "cannot-tell",
            f"{message} They have their own row, and may belong to any category.",
        )
    if not report.sectors.corrected:
        yield (
            NOTE,
            "sectors-uncorrected",
            f"The sectors are uncorrected: too few audit answers give one in Rev. {report.nace}.",
        )
    if report.breakdowns or report.register or report.taxonomies or report.industries:
        yield NOTE, "breakdowns-uncorrected", "Only figures called corrected are. The others are as counted."
