"""The API's labels, in any taxonomy."""

from typing import Any

import msgspec
from aiohttp import web
from sqlalchemy import Connection

from crawler.core.clock import stamp
from registry.app import forms
from registry.app.api.access import read_body, require_labelling
from registry.app.domain_detail import find_record
from registry.app.filters import paging
from registry.app.rendering import json_response
from registry.app.services import SERVICES, TOKEN, choices_of
from registry.formats.lists import domain_of
from registry.review.decisions import take_back
from registry.review.label_files import label_fields
from registry.review.labels import ConflictError, Label, MissingError, give_label, stored_under
from registry.store.labels import StoredLabel, list_labels, read_label

routes = web.RouteTableDef()


class NewLabel(msgspec.Struct, forbid_unknown_fields=True):
    label: str
    sector: str | None = None
    note: str | None = None
    replaces: int | None = None


def _label(row: StoredLabel | None) -> dict[str, Any]:
    if row is None:
        raise MissingError("that name has no label")
    return {**label_fields(row), "id": row.settlement, "taxonomy": row.taxonomy}


def _taxonomy(request: web.Request, *others: str) -> str:
    return choices_of(request, forms.query(request, "taxonomy", *others)).taxonomy.id


@routes.get("/api/labels")
async def list_all(request: web.Request) -> web.Response:
    taxonomy, (after, limit) = _taxonomy(request, "after", "limit"), paging(request.query)
    database = request.app[SERVICES].database
    rows = await database.read(lambda c: list(list_labels(c, taxonomy, after=after, limit=limit + 1)))
    following = rows[limit - 1].domain if len(rows) > limit else None
    return json_response({"labels": list(map(_label, rows[:limit])), "next": following})


@routes.get("/api/labels/{name}")
async def get(request: web.Request) -> web.Response:
    taxonomy, name = _taxonomy(request), domain_of(request.match_info["name"])
    return json_response(_label(await request.app[SERVICES].database.read(lambda c: read_label(c, name, taxonomy))))


@routes.put("/api/labels/{name}")
async def put(request: web.Request) -> web.Response:
    services, asked = request.app[SERVICES], _taxonomy(request)
    require_labelling(request)
    new = await read_body(request, NewLabel, "a label")
    answer, taxonomy = choices_of(request).answer(new.label, new.sector, new.note), stored_under(asked, new.label)

    def write(connection: Connection) -> StoredLabel | None:
        name = find_record(connection, request.match_info["name"]).domain
        old = read_label(connection, name, taxonomy)
        if old and new.replaces != old.settlement:
            raise ConflictError(
                f"{old.labelled_by} has labelled {name} {old.label}; to replace that, send replaces: {old.settlement}"
            )
        give_label(connection, name, Label(answer, request[TOKEN].name, stamp(services.clock()), "api"))
        return read_label(connection, name, taxonomy)

    return json_response(_label(await services.database.write(write)))


@routes.delete("/api/labels/{name}")
async def delete(request: web.Request) -> web.Response:
    taxonomy, name = _taxonomy(request), domain_of(request.match_info["name"])
    require_labelling(request)

    def write(connection: Connection) -> None:
        label = _label(read_label(connection, name, taxonomy))
        if (label["by"], label["source"]) != (request[TOKEN].name, "api"):
            raise ConflictError(f"{label['by']} gave this label, and a token withdraws only its own")
        take_back(connection, label["id"])

    await request.app[SERVICES].database.write(write)
    return web.Response(status=204)
