"""The directory of domains, and each domain's own page."""

from contextlib import suppress
from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.clock import stamp
from crawler.core.errors import InputError
from crawler.core.status import Status
from registry.app import forms
from registry.app.domain_detail import find_record, read_domain_detail, read_history
from registry.app.excerpts import excerpts
from registry.app.rendering import go, page
from registry.app.search import PARAMETERS, conditions_of, paging, search
from registry.app.services import SERVICES, reviewer_of
from registry.review.decisions import take_back
from registry.review.labels import ConflictError, Label, MissingError, check_unchanged, give_label
from registry.store.decisions import settled_decisions
from registry.store.labels import labelled_text, past_labels

routes = web.RouteTableDef()


@routes.get("/domains")
async def directory(request: web.Request) -> web.Response:
    services, query = request.app[SERVICES], forms.query(request, *PARAMETERS)
    if (words := forms.text(query, "q")) and [name for name, value in query.items() if value] == ["q"]:
        with suppress(InputError):
            go(request, f"/domains/{(await services.database.read(lambda c: find_record(c, words))).domain}")
    conditions, (after, limit) = conditions_of(query, services.choices), paging(query)
    found = await services.database.scan(lambda c: search(c, conditions, after, limit))
    return await page(
        request,
        "directory",
        query=query,
        statuses=[status.value for status in Status],
        rows=found.rows,
        first=after and str(request.rel_url.without_query_params("after")),
        next=found.next and str(request.rel_url.update_query(after=found.next)),
    )


@routes.get("/domains/{name}")
async def domain(request: web.Request) -> web.Response:
    def read(connection: Connection) -> dict[str, Any]:
        name = find_record(connection, request.match_info["name"]).domain
        labels, answers = past_labels(connection, name), settled_decisions(connection, name)
        events = [
            *((row.at, "machine", row) for row in reversed(read_history(connection, name))),
            *((stamp(row.at), "answer", row) for row in answers if not _became_label(row, labels)),
            *((row.labelled_at, "label", row) for row in reversed(labels)),
        ]
        return {
            "site": read_domain_detail(connection, name),
            "events": sorted(events, key=lambda event: event[0])[::-1],
        }

    note = forms.text(forms.query(request, "note"), "note")
    return await page(request, "domain", note=note, **await request.app[SERVICES].database.read(read))


def _became_label(answer: Any, labels: Any) -> bool:
    return any((label.labelled_by, label.labelled_at) == (answer.reviewer, stamp(answer.at)) for label in labels)


@routes.get(r"/domains/{name}/labelled/{settlement:[0-9]{1,9}}")
async def text_of_label(request: web.Request) -> web.Response:
    forms.query(request)

    def read(connection: Connection) -> dict[str, Any]:
        name, number = find_record(connection, request.match_info["name"]).domain, int(request.match_info["settlement"])
        label = next((label for label in past_labels(connection, name) if label.settlement == number), None)
        if label is None:
            raise MissingError(f"{name} has no such label")
        site = labelled_text(connection, name, number)
        return {"label": label, "text": excerpts(site, None) if site else []}

    return await page(request, "labelled", **await request.app[SERVICES].database.read(read))


@routes.post("/domains/{name}")
async def label(request: web.Request) -> web.Response:
    services, form, reviewer = request.app[SERVICES], await request.post(), reviewer_of(request)
    name = (await services.database.read(lambda c: find_record(c, request.match_info["name"]))).domain
    seen = forms.number(form, "seen") or 0

    def write(connection: Connection) -> str:
        check_unchanged(connection, name, seen)
        if forms.text(form, "action") == "withdraw":
            if not (seen and past_labels(connection, name, DEFAULT_TAXONOMY)[0].labelled_by == reviewer):
                raise ConflictError("only a label of your own can be withdrawn here")
            take_back(connection, seen)
            return "Your label is withdrawn."
        said, sector, note = (forms.text(form, field) or "" for field in ("answer", "sector", "note"))
        # The form still shows the sector of the label before, which "Parked" and "Cannot tell" do not take.
        answer = services.choices.answer(said, sector if said in services.choices.categories else None, note)
        give_label(connection, name, Label(answer, reviewer, stamp(services.clock()), "page"))
        return f"Labelled “{services.choices.name(answer.label)}”."

    try:
        message = await services.database.write(write)
    except ConflictError as error:
        message = f"Nothing was changed: {error}."
    go(request, f"/domains/{name}", message)
