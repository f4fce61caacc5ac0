"""Each reviewer's answer is kept. An item's state, and the site's label, follow from the answers in their order."""

from collections.abc import Container, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, delete, func, insert, select, update

from crawler.core.clock import stamp
from registry.review import turns
from registry.review.aliases import same_site
from registry.review.answers import MAX_NOTE, Answer, Choices
from registry.review.batches import CONFLICT, OPEN, OVERTAKEN, SETTLED, read_batch
from registry.review.labels import ConflictError, Label, covered_by, read_label, settle, withdraw
from registry.store.audits import record_answer, reopen
from registry.store.records import CANNOT_TELL
from registry.store.tables.reports import audit_items
from registry.store.tables.review import batches, decisions, items


def decisions_on(connection: Connection, item: int) -> Sequence[Row[Any]]:
    return connection.execute(select(decisions).where(decisions.c.item == item).order_by(decisions.c.id)).all()


def decide(
    connection: Connection, choices: Choices, item: Row[Any], answer: Answer, *, by: str, now: float, blind: bool = True
) -> bool:
    """False when the site was settled without it. Such an answer is kept, and changes no label."""
    for earlier in decisions_on(connection, item.id):
        if earlier.reviewer == by:
            if (earlier.answer, earlier.sector) == (answer.label, answer.sector):
                return True  # The same form, sent twice.
            raise ConflictError(f"you have already labelled {item.domain} {earlier.answer}; undo that to change it")
    if not blind and item.state == OPEN:
        raise ConflictError(f"{item.domain} is no longer a conflict: one of its answers was undone")
    said = {"answer": answer.label, "sector": answer.sector, "note": answer.note, "blind": blind}
    connection.execute(insert(decisions).values(item=item.id, domain=item.domain, reviewer=by, at=now, **said))
    turns.release(connection, item.id, by)
    if item.state in (SETTLED, OVERTAKEN):
        return False
    audit = read_batch(connection, item.batch).audit
    if audit and item.domain not in _audited(connection, audit, item, audit_items.c.answer.is_(None)):
        # A site of a closed batch may still be on a screen, and be in another batch too.
        connection.execute(update(items).where(items.c.id == item.id).values(state=OVERTAKEN))
        return False
    _advance(connection, choices, item)
    return True


def _deciding(given: Sequence[Row[Any]], readers: int) -> Sequence[Row[Any]]:
    """The answers that make the label: the readers' if they agree, or else the next person's. Empty until then."""
    first = given[:readers]
    if len(first) < readers:
        return []
    return first if len({(one.answer, one.sector) for one in first}) == 1 else given[readers : readers + 1]


def _advance(connection: Connection, choices: Choices, item: Row[Any]) -> None:
    batch, given = read_batch(connection, item.batch), decisions_on(connection, item.id)
    this = update(items).where(items.c.id == item.id)
    if not (deciding := _deciding(given, batch.readers)):
        connection.execute(this.values(state=OPEN if len(given) < batch.readers else CONFLICT, settlement=None))
        return
    label = _label_of(deciding, batch, choices)
    answer = label.answer
    connection.execute(this.values(state=SETTLED, settlement=None))
    for domain in _audited(connection, batch.audit, item, audit_items.c.answer.is_(None)):
        record_answer(connection, batch.audit, domain, answer.label, sector=answer.sector, by=label.by, at=label.at)
    if not (batch.audit and answer.label == CANNOT_TELL):  # Which is no reason to displace a label.
        connection.execute(this.values(settlement=give_label(connection, item.domain, label)))


def _label_of(deciding: Sequence[Row[Any]], batch: Row[Any], choices: Choices) -> Label:
    last, note = deciding[-1], " / ".join(one.note for one in deciding if one.note)[:MAX_NOTE] or None
    answer = Answer(last.answer, last.sector, note, choices.usual_sector(last.answer))
    return Label(answer, " and ".join(one.reviewer for one in deciding), stamp(last.at), batch.queue)


def _audited(connection: Connection, audit: int | None, item: Row[Any], *conditions: ColumnElement[bool]) -> set[str]:
    """One answer serves every name of the site that the audit drew."""
    if not audit:
        return set()
    names = {item.domain, *(row.domain for row in same_site(connection, item.domain))}
    query = select(audit_items.c.domain).where(audit_items.c.audit == audit, *conditions)
    return names & set(
        connection.scalars(query if len(names) > 1 else query.where(audit_items.c.domain == item.domain))
    )


def give_label(connection: Connection, domain: str, label: Label, *, sparing: Container[str] | None = None) -> int:
    settlement = settle(connection, domain, label, sparing=sparing)
    overtake(connection, settlement, items.c.domain.in_(covered_by(settlement)))
    return settlement


def overtake(connection: Connection, settlement: int, which: ColumnElement[bool]) -> None:
    """Take labelled sites out of the batches where they wait. An audit still needs its own blind answer."""
    waiting = (
        items.c.state.in_([OPEN, CONFLICT]),
        select(batches.c.id).where(batches.c.id == items.c.batch, batches.c.audit.is_(None)).exists(),
    )
    connection.execute(update(items).where(which, *waiting).values(state=OVERTAKEN, settlement=settlement))


def take_back(connection: Connection, choices: Choices, settlement: int) -> None:
    """Withdraw a label, and put its site back in the batches that it was taken out of."""
    affected = connection.execute(select(items).where(items.c.settlement == settlement)).all()
    withdraw(connection, settlement)
    connection.execute(update(items).where(items.c.settlement == settlement).values(settlement=None))
    for item in affected:
        if item.state == OVERTAKEN:
            _advance(connection, choices, item)


def _by(reviewer: str, batch: int, *columns: Any) -> Select[Any]:
    query = select(*columns).join_from(decisions, items, items.c.id == decisions.c.item)
    return query.where(decisions.c.reviewer == reviewer, items.c.batch == batch)


def count_decisions(connection: Connection, batch: int, reviewer: str) -> int:
    return connection.scalar(_by(reviewer, batch, func.count())) or 0


def last_decision(connection: Connection, batch: int, reviewer: str) -> Row[Any] | None:
    return connection.execute(_by(reviewer, batch, decisions).order_by(decisions.c.id.desc()).limit(1)).first()


def undo(connection: Connection, choices: Choices, batch: Row[Any], reviewer: str, now: float) -> Row[Any]:
    """Take back the reviewer's last answer or skip in this batch. Returns its item, which they hold again."""
    last, skipped = last_decision(connection, batch.id, reviewer), turns.last_skip(connection, batch.id, reviewer)
    if skipped and (last is None or skipped.until >= last.at):
        if not turns.is_free(connection, batch, skipped, reviewer, now):
            raise ConflictError(f"someone else is looking at {skipped.domain}, which you skipped")
        turns.hold(connection, skipped, reviewer, now, skipped.note)
        return skipped
    if last is None:
        raise ConflictError("you have nothing to undo in this batch")
    item, given = turns.read_item(connection, batch.id, last.item), decisions_on(connection, last.item)
    if last.blind and (third := next((one for one in given if not one.blind), None)):
        raise ConflictError(f"{third.reviewer} has settled {item.domain} since; you can relabel it on its own page")
    label = read_label(connection, item.domain)
    if item.state == SETTLED and not batch.audit and label and label.settlement != item.settlement:
        raise ConflictError(f"{label.labelled_by} has labelled {item.domain} since; you can relabel it on its own page")
    connection.execute(delete(decisions).where(decisions.c.id == last.id))
    deciding = _deciding(given, batch.readers)
    if item.state != OVERTAKEN and last in [*given[: batch.readers], *deciding]:
        if item.settlement:
            take_back(connection, choices, item.settlement)
        if deciding:
            said = _label_of(deciding, batch, choices)
            own = audit_items.c.answered_by == said.by, audit_items.c.answered_at == said.at
            for domain in _audited(connection, batch.audit, item, *own):
                reopen(connection, batch.audit, domain)
        _advance(connection, choices, item)
    turns.hold(connection, item, reviewer, now, last.note)
    return turns.read_item(connection, batch.id, item.id)


def settled_decisions(connection: Connection, domain: str) -> Sequence[Row[Any]]:
    """The answers given on this name, but for those that another reviewer may yet have to give blind."""
    query = select(decisions, batches.c.title).join(items, items.c.id == decisions.c.item)
    query = query.join(batches, batches.c.id == items.c.batch)
    return connection.execute(query.where(decisions.c.domain == domain, items.c.state.in_([SETTLED, OVERTAKEN]))).all()
