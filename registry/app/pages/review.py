"""The review screen: one site, one decision. The same screen settles the conflicts between two reviewers."""

from dataclasses import dataclass, replace
from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from registry.app import forms
from registry.app.domain_detail import read_domain_detail, text_digest
from registry.app.rendering import go, page
from registry.app.services import CATALOGUE, SERVICES, reviewer_of
from registry.review import decisions
from registry.review.answers import Choices, ReviewAnswer, clean_note
from registry.review.batches import read_batch, read_item
from registry.review.labels import ConflictError, MissingError
from registry.store.batches import CONFLICT, OPEN, WAITING, BatchItem
from registry.store.decisions import HeldItem, count_decisions, decisions_on, last_decision, left_for, save_note, skip
from registry.store.labels import read_label

routes = web.RouteTableDef()
_SCREEN = r"/batches/{batch:[0-9]{1,9}}/{work:review|conflicts}"
_STATES = {"review": OPEN, "conflicts": CONFLICT}


@dataclass(frozen=True)
class Turn:
    """Who is working on which part of which batch, and when."""

    batch: int
    state: str
    reviewer: str
    now: float
    choices: Choices

    @property
    def screen(self) -> str:
        return f"/batches/{self.batch}/{'conflicts' if self.state == CONFLICT else 'review'}"


async def _turn(request: web.Request) -> Turn:
    services, asked, known = request.app[SERVICES], request.match_info, request[CATALOGUE].taxonomies
    batch = await services.database.read(lambda c: read_batch(c, int(asked["batch"])))
    if batch.taxonomy not in known:
        raise MissingError(f"batch {batch.id} asks about {batch.taxonomy}, which the store no longer knows")
    return Turn(batch.id, _STATES[asked["work"]], reviewer_of(request), services.clock(), known[batch.taxonomy])


@routes.get(_SCREEN, allow_head=False)
async def show(request: web.Request) -> web.Response:
    query, turn = forms.query(request, "item", "note"), await _turn(request)
    item = await request.app[SERVICES].database.write(
        lambda c: decisions.take_item(c, read_batch(c, turn.batch), turn.reviewer, turn.now, turn.state)
    )
    # A note that was sent after the sign-in had expired comes back in the address.
    unsaved = item and forms.number(query, "item") == item.id and forms.text(query, "note")
    return await _screen(
        request, turn, item, note=unsaved or (item and item.note), was_skipped=item and item.skipped_at
    )


async def _screen(request: web.Request, turn: Turn, item: BatchItem | None, **values: Any) -> web.Response:
    def read(connection: Connection) -> dict[str, Any]:
        batch = read_batch(connection, turn.batch)
        left = {state: left_for(connection, batch, turn.reviewer, state) for state in _STATES.values()}
        given = decisions_on(connection, item.id) if item and turn.state == CONFLICT else []
        return {
            "batch": batch,
            "left": left,
            "done": count_decisions(connection, batch.id, turn.reviewer),
            "last": last_decision(connection, batch.id, turn.reviewer),
            "site": item and read_domain_detail(connection, item.domain, batch.taxonomy, blind=bool(batch.audit)),
            "given": given[: batch.readers],
        }

    values = {"chosen": None, "was_skipped": False, "unsaved": None, **values}
    values |= {"choices": turn.choices, "state": turn.state, "screen": turn.screen, "item": item}
    return await page(
        request, "review" if item else "finished", **values, **await request.app[SERVICES].database.read(read)
    )


@routes.post(_SCREEN)
async def act(request: web.Request) -> web.Response:
    database, turn, form = request.app[SERVICES].database, await _turn(request), await request.post()
    action, note = forms.one_of(form, "action", ("skip", "undo", "back")), clean_note(forms.text(form, "note"))
    try:
        number = forms.number(form, "item") or 0
        if action == "undo":
            await database.write(lambda c: save_note(c, number, turn.reviewer, note))
            item = await database.write(lambda c: decisions.undo(c, read_batch(c, turn.batch), turn.reviewer, turn.now))
            go(request, replace(turn, state=item.state).screen, _undone(item))
        batch, item = await database.read(lambda c: (read_batch(c, turn.batch), read_item(c, turn.batch, number)))
        if action == "back":
            return await _screen(request, turn, item, note=note)
        if action == "skip":
            await database.write(lambda c: skip(c, item, turn.reviewer, turn.now, note))
            go(request, request.path, f"Skipped: {item.domain}")
        answer = turn.choices.answer(forms.text(form, "answer") or "", forms.text(form, "sector"), note)
        seen = forms.text(form, "digest") or ""
        if (
            turn.state == OPEN
            and item.state == CONFLICT
            and await database.write(lambda c: _hold_new(c, turn, item, note))
        ):
            return await _screen(request, replace(turn, state=CONFLICT), item, note=note, unsaved=answer.label)
        if batch.asks_sector and answer.label in turn.choices.categories and "sector" not in form:
            return await _screen(request, turn, item, note=note, chosen=turn.choices.labels[answer.label])
        go(request, request.path, await database.write(lambda c: _decide(c, turn, item.id, answer, seen)))
    except (ConflictError, MissingError) as error:
        go(request, request.path, f"Nothing was changed: {error}.")


def _undone(item: BatchItem) -> str:
    if not isinstance(item, HeldItem):
        return f"Undone: {item.domain}"
    return f"Undone: your skip of {item.domain}" + (", which has been settled since" * (item.state not in WAITING))


def _hold_new(connection: Connection, turn: Turn, item: BatchItem, note: str | None) -> bool:
    """Hold a conflict for the reviewer, unless one of its answers is theirs."""
    if is_new := all(one.reviewer != turn.reviewer for one in decisions_on(connection, item.id)):
        decisions.hold(connection, item, turn.reviewer, turn.now, note)
    return is_new


def _decide(connection: Connection, turn: Turn, number: int, answer: ReviewAnswer, seen: str) -> str | None:
    """Record the answer, and return a message if it did not simply count."""
    item = read_item(connection, turn.batch, number)
    if seen != text_digest(connection, item.domain):
        decisions.hold(connection, item, turn.reviewer, turn.now, answer.note)
        return f"{item.domain} was read again while you looked at it. Here is its new text: please answer once more."
    blind = turn.state == OPEN
    if decisions.decide(connection, item, answer, by=turn.reviewer, now=turn.now, blind=blind):
        return None
    label = read_label(connection, item.domain, answer.taxonomy)
    if label is None:
        return f"{item.domain} was settled while you looked at it. Your answer is kept on its page."
    said = f"{label.labelled_by} labelled {item.domain} “{turn.choices.name(label.label)}” while you looked at it."
    return f"{said} That label stands; your answer is kept on its page."
