"""Give a site a label, or withdraw it. Every label is logged, so a later one destroys none."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.errors import InputError
from registry.review.answers import ReviewAnswer
from registry.review.consistency import reconcile
from registry.store import labels
from registry.store.batches import overtake_items
from registry.store.labels import StoredLabel
from registry.store.records import CANNOT_TELL, PARKED_LABEL
from registry.store.same_site import SiteRow, same_site


class MissingError(InputError):
    """What was asked for is not in the store."""


class ConflictError(InputError):
    """Something changed between a person's looking and their answer."""


@dataclass(frozen=True)
class Label:
    answer: ReviewAnswer
    by: str
    at: str
    source: str  # A queue, or page, api or import.


def stored_under(taxonomy: str, label: str) -> str:
    """The taxonomy that keeps a label. `parked` is true of the whole site, so the default taxonomy keeps it."""
    return DEFAULT_TAXONOMY if label == PARKED_LABEL else taxonomy


def give_label(connection: Connection, domain: str, label: Label, *, spare: Callable[[str], bool] | None = None) -> int:
    """Label a name and its site's other names, take them out of their batches, and return the settlement's number.

    `spare` says which other names to leave alone. By default they are those whose label differs from this name's,
    since the person has not seen it.
    """
    if not (names := same_site(connection, domain)):
        raise MissingError(f"{domain} is not in the store")
    answer = label.answer
    taxonomy = stored_under(answer.taxonomy, answer.label)
    if spare is None:
        standing = labels.standing_labels(connection, [row.domain for row in names], taxonomy)
        seen = (CANNOT_TELL, standing[domain].label if domain in standing else None)
        spare = {name for name, other in standing.items() if other.label not in seen}.__contains__
    sector = answer.sector
    if taxonomy == DEFAULT_TAXONOMY:
        sector = sector or labels.machine_sector(connection, domain, answer.label) or answer.usual_sector
    stored = StoredLabel(
        domain=domain,
        taxonomy=taxonomy,
        label=answer.label,
        sector=sector,
        labelled_by=label.by,
        labelled_at=label.at,
        outdated=False,
        sector_chosen=answer.sector is not None,
        note=answer.note,
        source=label.source,
        settlement=labels.add_settlement(connection, domain),
    )
    covered = [row for row in names if row.domain == domain or not spare(row.domain)]
    _cover(connection, stored, covered)
    reconcile(connection, [row.domain for row in covered])
    return stored.settlement


def extend_label(connection: Connection, label: StoredLabel) -> None:
    """Give a label to those of its site's names that never had one in its taxonomy."""
    names = same_site(connection, label.domain)
    _cover(connection, label, [row for row in names if not labels.read_label(connection, row.domain, label.taxonomy)])


def _cover(connection: Connection, label: StoredLabel, names: list[SiteRow]) -> None:
    labels.save_label(connection, label, names)
    taxonomy = None if label.label == PARKED_LABEL else label.taxonomy
    overtake_items(connection, [row.domain for row in names], taxonomy, label.settlement)


def withdraw_label(connection: Connection, settlement: int) -> None:
    names = labels.covered_names(connection, settlement)
    labels.delete_settlement(connection, settlement)
    reconcile(connection, names)


def latest_settlement(connection: Connection, domain: str, taxonomy: str = DEFAULT_TAXONOMY) -> int:
    if not ((label := labels.read_label(connection, domain, taxonomy)) and label.settlement):
        raise MissingError(f"{domain} has no label in {taxonomy}")
    return label.settlement


def check_unchanged(connection: Connection, domain: str, seen: int, taxonomy: str = DEFAULT_TAXONOMY) -> None:
    """Raise ConflictError unless the name's label is still settlement `seen`, which is 0 for no label."""
    now = labels.read_label(connection, domain, taxonomy)
    if ((now and now.settlement) or 0) != seen:
        change = f"{now.labelled_by} has labelled it {now.label}" if now else "its label was withdrawn"
        raise ConflictError(f"{domain}: {change} since you looked")
