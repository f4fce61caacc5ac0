"""Hand items to reviewers, and record or undo their answers.

Each reviewer's answer is kept. An item's state, and the site's label, follow from its answers in their order.
"""

from collections.abc import Sequence

from sqlalchemy import Connection

from crawler.core.clock import stamp
from registry.review.answers import MAX_NOTE, ReviewAnswer
from registry.review.batches import read_batch, read_item
from registry.review.labels import ConflictError, Label, give_label, stored_under, withdraw_label
from registry.store import batches, decisions
from registry.store.audits import AuditItem, record_answer, reopen
from registry.store.batches import CONFLICT, OPEN, OVERTAKEN, SETTLED, WAITING, Batch, BatchItem
from registry.store.decisions import Decision, HeldItem, decisions_on
from registry.store.labels import read_label
from registry.store.records import CANNOT_TELL
from registry.store.same_site import same_site
from registry.store.taxonomies import find_taxonomy

HOLD_SECONDS = 15 * 60  # After this, an item left on a screen goes to someone else.


def take_item(connection: Connection, batch: Batch, reviewer: str, now: float, state: str = OPEN) -> HeldItem | None:
    """Hold for a reviewer the next item that needs them, and return it. None when there is no such item."""
    item = None if batch.closed else decisions.next_item(connection, batch, reviewer, now, state)
    if item:
        hold(connection, item, reviewer, now, item.note)
    return item


def hold(connection: Connection, item: BatchItem, reviewer: str, now: float, note: str | None) -> None:
    decisions.save_hold(connection, item, reviewer, now + HOLD_SECONDS, note)


def decide(
    connection: Connection, item: BatchItem, answer: ReviewAnswer, *, by: str, now: float, blind: bool = True
) -> bool:
    """Record a reviewer's answer. False when the site was settled without it: it is kept, and changes no label."""
    batch = read_batch(connection, item.batch)
    if answer.taxonomy != batch.taxonomy:
        raise ConflictError(f"batch {batch.id} asks about {batch.taxonomy}, not {answer.taxonomy}")
    for earlier in decisions_on(connection, item.id):
        if earlier.reviewer == by:
            if (earlier.answer, earlier.sector) == (answer.label, answer.sector):
                return True  # The same form, sent twice.
            raise ConflictError(f"you have already labelled {item.domain} {earlier.answer}; undo that to change it")
    if not blind and item.state == OPEN:
        raise ConflictError(f"{item.domain} is no longer a conflict: one of its answers was undone")
    if blind and item.state == CONFLICT:
        raise ConflictError(f"two others have answered {item.domain} and differ, so see both answers first")
    decisions.add_decision(
        connection, item, by, answer.label, sector=answer.sector, note=answer.note, blind=blind, at=now
    )
    if batch.readers == 2 and len(given := decisions_on(connection, item.id)) == 2 and blind:
        decisions.save_first_pair(connection, *given)
    if item.state in (SETTLED, OVERTAKEN):
        return False
    if any(drawn.answer for drawn in _audited(connection, batch, item) if drawn.domain == item.domain):
        # A site of a closed batch may still be on a screen, and be in another batch too.
        batches.set_item_state(connection, item.id, OVERTAKEN)
        return False
    _update_item(connection, item)
    return True


def _deciding(given: Sequence[Decision], readers: int) -> Sequence[Decision]:
    """The answers that make the label: the readers' if they agree, or else that of the next who saw theirs."""
    first = given[:readers]
    if len(first) < readers:
        return []
    if len({(one.answer, one.sector) for one in first}) == 1:
        return first
    return [one for one in given[readers:] if not one.blind][:1]


def _update_item(connection: Connection, item: BatchItem) -> None:
    """Set an item's state from its answers. If they settle it, label the site and answer its audit."""
    batch, given = read_batch(connection, item.batch), decisions_on(connection, item.id)
    if not (deciding := _deciding(given, batch.readers)):
        batches.set_item_state(connection, item.id, OPEN if len(given) < batch.readers else CONFLICT)
        return
    label = _label_of(connection, deciding, batch)
    batches.set_item_state(connection, item.id, SETTLED)
    if batch.audit:
        _answer_audit(connection, batch.audit, _audited(connection, batch, item), label)
    if not (batch.audit and label.answer.label == CANNOT_TELL):  # Not being able to tell displaces no label.
        batches.set_item_state(connection, item.id, SETTLED, give_label(connection, item.domain, label))


def _answer_audit(connection: Connection, audit: int, drawn: Sequence[AuditItem], label: Label) -> None:
    """Give one answer to those of an audit's items that have none."""
    answer = label.answer
    for item in drawn:
        if item.answer is None:
            record_answer(connection, audit, item.domain, answer.label, sector=answer.sector, by=label.by, at=label.at)


def _label_of(connection: Connection, deciding: Sequence[Decision], batch: Batch) -> Label:
    last, note = deciding[-1], " / ".join(one.note for one in deciding if one.note)[:MAX_NOTE] or None
    category = find_taxonomy(connection, batch.taxonomy).categories.get(last.answer)
    answer = ReviewAnswer(batch.taxonomy, last.answer, last.sector, note, category.sector if category else None)
    return Label(answer, " and ".join(one.reviewer for one in deciding), stamp(last.at), batch.queue)


def _audited(connection: Connection, batch: Batch, item: BatchItem) -> list[AuditItem]:
    """Every name of the item's site that the batch's audit drew. One answer serves them all."""
    if not batch.audit:
        return []
    names = {item.domain, *(row.domain for row in same_site(connection, item.domain))}
    return batches.audit_items_among(connection, batch.audit, names)


def take_back(connection: Connection, settlement: int) -> None:
    """Withdraw a label, and put its site back in the batches that it was taken out of."""
    affected = batches.detach_items(connection, settlement)
    withdraw_label(connection, settlement)
    for item in affected:
        if item.state == OVERTAKEN:
            _update_item(connection, item)


def undo(connection: Connection, batch: Batch, reviewer: str, now: float) -> BatchItem:
    """Take back the reviewer's last answer or skip in this batch, and return its item.

    They hold it again, unless it is a skipped one that someone else has settled or is looking at.
    """
    if batch.closed:
        raise ConflictError(f"batch {batch.id} is closed, so its answers stay; you can relabel a site on its own page")
    last = decisions.last_decision(connection, batch.id, reviewer)
    if skipped := decisions.last_skip(connection, batch.id, reviewer, since=last.at if last else 0):
        decisions.forget_skip(connection, skipped, reviewer)
        if skipped.state in WAITING and decisions.is_free(connection, batch, skipped, reviewer, now):
            hold(connection, skipped, reviewer, now, skipped.note)
        return skipped
    if last is None:
        raise ConflictError("you have nothing to undo in this batch")
    item, given = read_item(connection, batch.id, last.item), decisions_on(connection, last.item)
    if last.blind and (third := next((one for one in given if not one.blind), None)):
        raise ConflictError(f"{third.reviewer} has settled {item.domain} since; you can relabel it on its own page")
    deciding = _deciding(given, batch.readers)
    label = read_label(connection, item.domain, stored_under(batch.taxonomy, (deciding or [last])[-1].answer))
    if item.state == SETTLED and not batch.audit and label and label.settlement != item.settlement:
        raise ConflictError(f"{label.labelled_by} has labelled {item.domain} since; you can relabel it on its own page")
    decisions.delete_decision(connection, last.id)
    if item.state != OVERTAKEN and last in [*given[: batch.readers], *deciding]:
        if item.settlement:
            take_back(connection, item.settlement)
        if deciding and batch.audit:
            said = _label_of(connection, deciding, batch)
            for drawn in _audited(connection, batch, item):
                if (drawn.answered_by, drawn.answered_at) == (said.by, said.at):
                    reopen(connection, batch.audit, drawn.domain)
        _update_item(connection, item)
    hold(connection, item, reviewer, now, last.note)
    return read_item(connection, batch.id, item.id)
