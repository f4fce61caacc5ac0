"""A domain's own page: its record, its history, and a form to label it."""

from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from crawler.core.clock import stamp
from registry.app import forms
from registry.app.domain_detail import find_record, read_domain_detail
from registry.app.excerpts import excerpts
from registry.app.filters import address
from registry.app.rendering import go, page
from registry.app.services import SERVICES, choices_of, reviewer_of
from registry.review.decisions import take_back
from registry.review.labels import ConflictError, Label, MissingError, check_unchanged, give_label
from registry.store.decisions import settled_decisions
from registry.store.history import read_history
from registry.store.labels import labelled_text, past_labels

routes = web.RouteTableDef()


@routes.get("/domains/{name}")
async def show(request: web.Request) -> web.Response:
    note, choices = forms.text(forms.query(request, "taxonomy", "note", "back"), "note"), choices_of(request)

    def read(connection: Connection) -> dict[str, Any]:
        name = find_record(connection, request.match_info["name"]).domain
        labels, answers = past_labels(connection, name), settled_decisions(connection, name)
        events = [
            *((row.at, "machine", row) for row in reversed(read_history(connection, name))),
            *((stamp(row.at), "answer", row) for row in answers if not _became_label(row, labels)),
            *((row.labelled_at, "label", row) for row in reversed(labels)),
        ]
        return {
            "site": read_domain_detail(connection, name, choices.taxonomy.id),
            "events": sorted(events, key=lambda event: event[0])[::-1],
        }

    return await page(request, "domain", choices=choices, note=note, **await request.app[SERVICES].database.read(read))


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
    seen, choices = forms.number(form, "seen") or 0, choices_of(request, form)
    taxonomy = choices.taxonomy.id

    def write(connection: Connection) -> str:
        check_unchanged(connection, name, seen, taxonomy)
        if forms.text(form, "action") == "withdraw":
            if not (seen and past_labels(connection, name, taxonomy)[0].labelled_by == reviewer):
                raise ConflictError("only a label of your own can be withdrawn here")
            take_back(connection, seen)
            return "Your label is withdrawn."
        said, sector, note = (forms.text(form, field) or "" for field in ("answer", "sector", "note"))
        # The form still shows the sector of the label before, which "Parked" and "Cannot tell" do not take.
        answer = choices.answer(said, sector if said in choices.categories else None, note)
        give_label(connection, name, Label(answer, reviewer, stamp(services.clock()), "page"))
        return f"Labelled “{choices.name(answer.label)}”."

    try:
        unsaved, message = None, await services.database.write(write)
    except ConflictError as error:
        message, unsaved = f"Nothing was changed: {error}.", forms.text(form, "note")
    go(
        request,
        address(f"/domains/{name}", {"taxonomy": taxonomy, "note": unsaved, "back": forms.text(form, "back")}),
        message,
    )
