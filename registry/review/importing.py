"""Store labels and audit answers that were read from a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.status import Status
from registry.review.labels import Label, give_label, stored_under
from registry.review.locking import reviewing
from registry.store import Store
from registry.store.audits import read_audit_items, record_answer
from registry.store.batches import overtake_audit_items
from registry.store.database import in_chunks
from registry.store.labels import NO_CATEGORY, StoredLabel, machine_statuses, read_label
from registry.store.records import CANNOT_TELL

_PER_TRANSACTION = 100  # So that reviewers and a night can write in between.


@dataclass
class Imported:
    """The file's names, by what became of them."""

    labelled: list[str] = field(default_factory=list)
    same: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # They have another label, which stays.
    unknown: list[str] = field(default_factory=list)
    # Among the labelled:
    without_site: list[str] = field(default_factory=list)
    unparked: list[str] = field(default_factory=list)


def import_labels(store: Store, given: Mapping[str, Label], *, replace: bool) -> Imported:
    """A label covers its site's other names too, unless the file names them, or their own label is to stay."""
    imported = Imported()
    for some in in_chunks(given, _PER_TRANSACTION):
        with reviewing(store) as connection:
            statuses = machine_statuses(connection, some)
            for domain in some:
                if domain in statuses:
                    _import_label(connection, domain, statuses[domain], given, replace, imported)
                else:
                    imported.unknown.append(domain)
    return imported


def _import_label(
    connection: Connection, domain: str, status: str, given: Mapping[str, Label], replace: bool, imported: Imported
) -> None:
    answer = given[domain].answer
    taxonomy = stored_under(answer.taxonomy, answer.label)

    def standing(name: str) -> StoredLabel | None:
        label = read_label(connection, name, taxonomy)
        return label if label and not label.outdated else None

    old = standing(domain)
    if old and old.label == answer.label and answer.sector in (None, old.sector if old.sector_chosen else None):
        imported.same.append(domain)
    elif old and not replace:
        imported.kept.append(domain)
    else:
        give_label(connection, domain, given[domain], spare=lambda n: n in given or (not replace and bool(standing(n))))
        imported.labelled.append(domain)
        if status == Status.PARKED and answer.label not in NO_CATEGORY:
            # Only a category of the default taxonomy says that a parked name has a site after all.
            (imported.unparked if taxonomy == DEFAULT_TAXONOMY else imported.without_site).append(domain)
        elif status not in (Status.ACTIVE, Status.PARKED):
            imported.without_site.append(domain)


def import_audit_answers(store: Store, audit: int, given: Mapping[str, Label], *, replace: bool) -> Imported:
    """Answer an audit's items in one transaction. As in the app, each answer but `cannot-tell` is also a label."""
    imported = Imported()
    with reviewing(store) as connection:
        drawn = {item.domain: item for item in read_audit_items(connection, audit)}
        for domain, label in given.items():
            answer, old = label.answer, drawn.get(domain)
            if old is None:
                imported.unknown.append(domain)
            elif old.answer == answer.label and answer.sector in (None, old.sector):
                imported.same.append(domain)
            elif old.answer and not replace:
                imported.kept.append(domain)
            else:
                record_answer(connection, audit, domain, answer.label, sector=answer.sector, by=label.by, at=label.at)
                if answer.label != CANNOT_TELL and machine_statuses(connection, [domain]):
                    give_label(connection, domain, label)
                imported.labelled.append(domain)
        overtake_audit_items(connection, audit)
    return imported
