"""What a reader must know before trusting the figures. A warning is shown before them."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row

from crawler.core.clock import DAY, seconds_of

STALE_DAYS = 3
WARNING, NOTE = "warning", "note"
Notice = tuple[str, str, str]


def notices(report: dict[str, Any], compared: Sequence[Row[Any]], now: float) -> list[dict[str, str]]:
    """`compared` are the nights that the changes span."""
    if report["night"] is None:
        found = [(NOTE, "no-night", "No night has run on this store.")]
    else:
        found = [*_of_night(report, now), *_of_changes(report, compared), *_of_audit(report)]
    if minimum := report["min_group"]:
        found.append((NOTE, "suppressed", f"Groups of fewer than {minimum} are pooled, or hidden along with others."))
    found.sort(key=lambda notice: notice[0] != WARNING)
    return [{"level": level, "kind": kind, "message": message} for level, kind, message in found]


def _of_night(report: dict[str, Any], now: float) -> Iterator[Notice]:
    night, funnel = report["night"], report["funnel"]
    name, progress = f"Night {night['id']}", f"{night['done']:,} of its {night['names']:,} names"
    for trouble in night["troubles"]:
        yield WARNING, "trouble", f"{name} should not be trusted: {trouble['message']}."
    if not night["finished_at"]:
        yield WARNING, "unfinished", f"{name} has not finished: {progress} are done, and they are no fair sample."
    elif night["done"] < night["names"]:
        full = len(night["full_addresses"])
        cause = f" Addresses too full for one night: {full:,}. Their names are read in turns." if full else ""
        yield WARNING, "deadline", f"{name} stopped at its deadline with {progress} done.{cause}"
    if night["part"]:
        rest = "Other names keep their earlier records." if funnel["listed"] > night["names"] else ""
        message = f"{name} covered part of the list ({night['part']}). {rest or 'The counts are of that part alone.'}"
        yield WARNING, "partial", message
    if funnel["not_reached"]:
        missed = f"{funnel['not_reached']:,} of {funnel['listed']:,}"
        yield WARNING, "not-reached", f"Names never reached: {missed}. They are in no share, so counts are too low."
    if night["finished_at"] and (days := (now - seconds_of(night["finished_at"])) / DAY) >= STALE_DAYS:
        yield WARNING, "stale", f"The last night ended {days:.0f} days ago."
    if funnel["standing"]:
        yield NOTE, "standing", f"Names that could not be seen and keep an earlier answer: {funnel['standing']:,}."
    if (versions := len(report["versions"]["records"])) > 1:
        message = (
            f"The categories come from {versions} versions of the model and dictionaries; `reclassify` evens them."
        )
        yield NOTE, "versions", message


def _of_changes(report: dict[str, Any], compared: Sequence[Row[Any]]) -> Iterator[Notice]:
    if troubled := [str(night.id) for night in compared if night.troubles and night.id != report["night"]["id"]]:
        nights = f"night{'s' * (len(troubled) > 1)} {', '.join(troubled)}"
        yield WARNING, "changes", f"Our own trouble on {nights} may pass for change in the web."
    if compared and (first := compared[0]).part and first.id != report["night"]["id"]:
        message = f"Night {first.id} covered part of the list ({first.part})"
        yield WARNING, "changes-partial", f"{message}, so names shown as new to the list may only be new to us."


def _of_audit(report: dict[str, Any]) -> Iterator[Notice]:
    audit, pending = report["audit"], report["pending_audit"]
    waiting = ""
    if pending:
        waiting = (
            f"Audit {pending['id']} has too few answers to be used: {pending['answered']:,} of {pending['drawn']:,}."
        )
    if not audit:
        why = waiting or "No audit has been drawn."
        message = (
            "The counts are uncorrected: they carry the classifier's errors, which can be large in a small category."
        )
        yield WARNING, "uncorrected", f"{message} {why}"
        return
    name = f"Audit {audit['id']}"
    if waiting:
        yield NOTE, "audit-pending", waiting
    if audit["open"]:
        message = f"{name} has {audit['open']:,} of {audit['drawn']:,} items open, so its figures are provisional."
        if audit["passed_over"]:
            message += f" Reviewers passed over {audit['passed_over']:,}; if those are the hard ones, they are biased."
        yield WARNING, "audit-partial", message
    if not audit["night_is_current"]:
        message = f"The corrected figures describe night {audit['night']}, when {name.lower()} was drawn."
        yield WARNING, "audit-night", f"{message} The counted ones describe night {report['night']['id']}."
    if not audit["model_is_current"]:
        message = f"{name} was drawn under another model or dictionaries. Its figures hold for its night"
        yield WARNING, "audit-model", f"{message}, but do not measure the errors of today's counts."
    if audit["cannot_tell"]:
        message = f"Reviewers could not tell {audit['cannot_tell']:,} of {audit['answered']:,} audited names."
        yield (
            NOTE,
            "cannot-tell",
            f"{message} They have their own row, and may belong to any category.",
        )
    if not report["sectors"]["corrected"]:
        yield NOTE, "sectors-uncorrected", "The sectors are uncorrected: too few audit answers give a sector."
    if report["breakdowns"] or report["register"] or report["taxonomies"]:
        yield NOTE, "breakdowns-uncorrected", "Only categories and sectors are corrected. Other tables are as counted."
