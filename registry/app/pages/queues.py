"""The queues, their batches and answers, and how far reviewers agree."""

from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.clock import stamp
from crawler.core.errors import InputError
from registry.app import forms
from registry.app.downloads import asked_download, download
from registry.app.filters import address
from registry.app.rendering import go, page
from registry.app.services import SERVICES, choices_of, reviewer_of
from registry.review import batches
from registry.review.agreement import agreements
from registry.review.label_files import FIELDS, label_fields
from registry.store.accounts import Role
from registry.store.audits import list_audits
from registry.store.batches import WAITING, count_disagreements, list_batches
from registry.store.decisions import batch_decisions, left_for
from registry.store.labels import list_labels

routes = web.RouteTableDef()
_BATCH = r"/batches/{batch:[0-9]{1,9}}"


@routes.get("/queues")
async def queues(request: web.Request) -> web.Response:
    return await _queues(request, forms.query(request, "taxonomy"))


async def _queues(request: web.Request, sent: forms.Values, problem: str | None = None) -> web.Response:
    """The page, with the `problem` of the form that was `sent`, if any."""
    services, reviewer, choices = request.app[SERVICES], reviewer_of(request), choices_of(request, sent)
    taxonomy = choices.taxonomy.id

    def read(connection: Connection) -> dict[str, Any]:
        every = list_batches(connection)
        running = [batch for batch in every if not batch.closed and batch.open + batch.conflict]
        doubled = {taxonomy, *(batch.taxonomy for batch in every if batch.readers == 2)}
        return {
            "running": running,
            "over": [batch for batch in every if batch not in running and batch.taxonomy == taxonomy],
            "mine": {batch.id: {s: left_for(connection, batch, reviewer, s) for s in WAITING} for batch in running},
            "waiting": count_disagreements(connection, taxonomy),
            "audits": list_audits(connection),
            "agreements": {name: agreements(connection, name, reviewer) for name in doubled},
        }

    values = {"choices": choices, "sent": sent, "problem": problem, **await services.database.read(read)}
    groups = await services.groups.recent(None) if values["waiting"] else None
    return await page(request, "queues", max_size=batches.MAX_SIZE, groups=groups or {}, **values)


@routes.post("/batches")
async def make(request: web.Request) -> web.Response:
    services, form = request.app[SERVICES], await request.post()
    choices = choices_of(request, form)
    order = batches.BatchRequest(
        size=forms.number(form, "size", 1, batches.MAX_SIZE) or batches.BatchRequest.size,
        readers=forms.number(form, "readers", 1, 2) or 1,
        audit=forms.number(form, "audit", 1),
        asks_sector=forms.flag(form, "asks_sector"),
        category=forms.one_of(form, "category", choices.categories),
        language=forms.text(form, "language"),
        region=forms.text(form, "region"),
        taxonomy=choices.taxonomy.id,
    )
    store, by, at = services.database.store, reviewer_of(request), stamp(services.clock())
    try:
        batch = await services.database.run("scan", lambda: batches.make_batch(store, order, by=by, at=at))
    except InputError as error:
        return await _queues(request, form, str(error))
    raise web.HTTPSeeOther(f"/batches/{batch}/review")


@routes.get(_BATCH)
async def answers(request: web.Request) -> web.StreamResponse:
    forms.query(request, "format")
    number, file_format = int(request.match_info["batch"]), asked_download(request)
    database = request.app[SERVICES].database
    batch, given = await database.read(lambda c: (batches.read_batch(c, number), batch_decisions(c, number)))
    if file_format:
        rows = [(one.domain, one.reviewer, one.answer, one.sector, one.note, one.blind, stamp(one.at)) for one in given]
        header = ("domain", "reviewer", "answer", "sector", "note", "blind", "at")
        return await download(request, file_format, f"batch-{number}", header, lambda _: rows)
    return await page(request, "answers", batch=batch, given=given)


@routes.post(f"{_BATCH}/close")
async def close(request: web.Request) -> web.Response:
    reviewer_of(request, Role.REVIEWER)
    database, batch = request.app[SERVICES].database, int(request.match_info["batch"])
    await database.write(lambda c: batches.close_batch(c, batch))
    taxonomy = (await database.read(lambda c: batches.read_batch(c, batch))).taxonomy
    message = f"Batch {batch} is closed. Its answers are kept, and its other sites are back in the queue."
    go(request, address("/queues", {"taxonomy": taxonomy}), message)


@routes.get("/labels.csv")
async def labels(request: web.Request) -> web.StreamResponse:
    forms.query(request, "taxonomy", "format")
    reviewer_of(request, Role.REVIEWER)
    taxonomy, file_format = choices_of(request).taxonomy.id, asked_download(request, Role.REVIEWER) or "csv"
    name = "labels" if taxonomy == DEFAULT_TAXONOMY else f"labels-{taxonomy}"
    return await download(
        request, file_format, name, FIELDS, lambda c: ([*label_fields(it).values()] for it in list_labels(c, taxonomy))
    )
