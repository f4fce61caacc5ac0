"""The queues, their batches, and how far reviewers agree."""

from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from crawler.core.clock import stamp
from crawler.core.errors import InputError
from registry.app import forms
from registry.app.rendering import go, page
from registry.app.services import SERVICES, reviewer_of
from registry.review import batches
from registry.review.agreement import agreements
from registry.store.accounts import Role
from registry.store.audits import list_audits
from registry.store.batches import WAITING, count_disagreements, list_batches
from registry.store.decisions import left_for

routes = web.RouteTableDef()


@routes.get("/queues")
async def queues(request: web.Request) -> web.Response:
    forms.query(request)
    return await _queues(request, {})


async def _queues(request: web.Request, sent: forms.Values, problem: str | None = None) -> web.Response:
    """The page, with the `problem` of the form that was `sent`, if any."""
    reviewer = reviewer_of(request)

    def read(connection: Connection) -> dict[str, Any]:
        every = list_batches(connection)
        running = [batch for batch in every if not batch.closed and batch.open + batch.conflict]
        states = WAITING
        return {
            "running": running,
            "over": [batch for batch in every if batch not in running],
            "mine": {batch.id: {s: left_for(connection, batch, reviewer, s) for s in states} for batch in running},
            "waiting": count_disagreements(connection),
            "audits": list_audits(connection),
            "agreed": agreements(connection, viewer=reviewer),
        }

    return await page(
        request,
        "queues",
        max_size=batches.MAX_SIZE,
        sent=sent,
        problem=problem,
        **await request.app[SERVICES].database.read(read),
    )


@routes.post("/batches")
async def make(request: web.Request) -> web.Response:
    services, form = request.app[SERVICES], await request.post()
    order = batches.BatchRequest(
        size=forms.number(form, "size", 1, batches.MAX_SIZE) or batches.BatchRequest.size,
        readers=forms.number(form, "readers", 1, 2) or 1,
        audit=forms.number(form, "audit", 1),
        asks_sector=forms.flag(form, "asks_sector"),
        category=forms.one_of(form, "category", services.choices.categories),
        language=forms.text(form, "language"),
        region=forms.text(form, "region"),
    )
    store, by, at = services.database.store, reviewer_of(request), stamp(services.clock())
    try:
        batch = await services.database.run("scan", lambda: batches.make_batch(store, order, by=by, at=at))
    except InputError as error:
        return await _queues(request, form, str(error))
    raise web.HTTPSeeOther(f"/batches/{batch}/review")


@routes.post(r"/batches/{batch:[0-9]{1,9}}/close")
async def close(request: web.Request) -> web.Response:
    reviewer_of(request, Role.REVIEWER)
    batch = int(request.match_info["batch"])
    await request.app[SERVICES].database.write(lambda c: batches.close_batch(c, batch))
    go(request, "/queues", f"Batch {batch} is closed. Its answers are kept, and its other sites are back in the queue.")
