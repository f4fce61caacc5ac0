"""The JSON API. openapi.json describes it, and a test holds the two together."""

from typing import Any

import msgspec
from aiohttp import web
from sqlalchemy import Connection, select

from crawler.core.clock import stamp
from crawler.core.errors import InputError
from registry.app import forms, reporting, search
from registry.app.domain_detail import find_record, read_history
from registry.app.openapi import api_description
from registry.app.rendering import json_response
from registry.app.services import SERVICES, TOKEN
from registry.formats.export.selection import REGISTRANT_FIELDS
from registry.formats.lists import domain_of
from registry.reports.render import render
from registry.review.decisions import take_back
from registry.review.label_files import label_fields
from registry.review.labels import ConflictError, Label, MissingError, give_label
from registry.store import labels
from registry.store.frozen_reports import list_frozen
from registry.store.labels import StoredLabel, read_label
from registry.store.tables.records import records

routes = web.RouteTableDef()


class NewLabel(msgspec.Struct, forbid_unknown_fields=True):
    label: str
    sector: str | None = None
    note: str | None = None
    replaces: int | None = None


def _require(is_allowed: bool, option: str) -> None:
    if not is_allowed:
        raise web.HTTPForbidden(text=f"this needs a token that was made with {option}")


@routes.get("/api/openapi.json", name="openapi")
async def description(_: web.Request) -> web.Response:
    return json_response(api_description())


@routes.get("/api/domains")
async def domains(request: web.Request) -> web.Response:
    forms.query(request, *search.PARAMETERS)
    services = request.app[SERVICES]
    conditions, (after, limit) = search.conditions_of(request.query, services.choices), search.paging(request.query)
    found = await services.database.scan(lambda c: search.search(c, conditions, after, limit))
    listed = [dict(zip(search.FIELDS, row, strict=True)) for row in found.rows]
    return json_response({"domains": listed, "next": found.next})


@routes.get("/api/domains/{name}")
async def domain(request: web.Request) -> web.Response:
    forms.query(request, "registrant")
    if with_registrant := forms.flag(request.query, "registrant"):
        _require(request[TOKEN].may_see_registrants, "--may-see-registrants")

    def read(connection: Connection) -> dict[str, Any]:
        record = find_record(connection, request.match_info["name"])
        if not with_registrant:
            return record.as_dict()
        private = connection.execute(select(*records.c[REGISTRANT_FIELDS]).where(records.c.domain == record.domain))
        return record.as_dict() | dict(zip(REGISTRANT_FIELDS, private.one(), strict=True))

    return json_response(await request.app[SERVICES].database.read(read))


@routes.get("/api/domains/{name}/history")
async def history(request: web.Request) -> web.Response:
    forms.query(request)
    database, name = request.app[SERVICES].database, request.match_info["name"]
    rows = await database.read(lambda c: read_history(c, find_record(c, name).domain))
    return json_response({"history": [{str(key): value for key, value in row._asdict().items()} for row in rows]})


@routes.get("/api/report")
async def report(request: web.Request) -> web.Response:
    forms.query(request, *reporting.PARAMETERS, repeatable=("by", "category"))
    services, file_format = request.app[SERVICES], reporting.asked_format(request.query, "json")
    asked = reporting.asked_report(request, services.dictionaries)
    if "registrant" in asked.by:
        _require(request[TOKEN].may_see_registrants, "--may-see-registrants")
    built = await services.reports.current(asked)
    printed = await services.database.run("read", lambda: render(built.report, file_format))
    return reporting.printed_response(printed, file_format)


@routes.get("/api/reports")
async def frozen_reports(request: web.Request) -> web.Response:
    forms.query(request)
    found = await request.app[SERVICES].database.read(list_frozen)
    return json_response({"reports": found})


@routes.get("/api/reports/{name}")
async def frozen_report(request: web.Request) -> web.Response:
    forms.query(request, "format")
    name, file_format = request.match_info["name"], reporting.asked_format(request.query, "json")
    printed = await request.app[SERVICES].database.read(lambda c: reporting.frozen_report(c, name, file_format))
    return reporting.printed_response(printed, file_format)


def _label(row: StoredLabel | None) -> dict[str, Any]:
    if row is None:
        raise MissingError("that name has no label")
    return {**label_fields(row), "id": row.settlement}


@routes.get("/api/labels")
async def list_labels(request: web.Request) -> web.Response:
    forms.query(request, "after", "limit")
    after, limit = search.paging(request.query)
    rows = await request.app[SERVICES].database.read(
        lambda c: list(labels.list_labels(c, after=after, limit=limit + 1))
    )
    following = rows[limit - 1].domain if len(rows) > limit else None
    return json_response({"labels": list(map(_label, rows[:limit])), "next": following})


@routes.get("/api/labels/{name}")
async def get_label(request: web.Request) -> web.Response:
    forms.query(request)
    name = domain_of(request.match_info["name"])
    return json_response(_label(await request.app[SERVICES].database.read(lambda c: read_label(c, name))))


@routes.put("/api/labels/{name}")
async def put_label(request: web.Request) -> web.Response:
    forms.query(request)
    services, client = request.app[SERVICES], request[TOKEN]
    _require(client.may_label, "--may-label")
    try:
        new = msgspec.json.decode(await request.read(), type=NewLabel)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"the body is not a label in JSON: {error}") from None
    answer = services.choices.answer(new.label, new.sector, new.note)

    def write(connection: Connection) -> StoredLabel | None:
        name = find_record(connection, request.match_info["name"]).domain
        old = read_label(connection, name)
        if old and new.replaces != old.settlement:
            raise ConflictError(
                f"{old.labelled_by} has labelled {name} {old.label}; to replace that, send replaces: {old.settlement}"
            )
        give_label(connection, name, Label(answer, client.name, stamp(services.clock()), "api"))
        return read_label(connection, name)

    return json_response(_label(await services.database.write(write)))


@routes.delete("/api/labels/{name}")
async def delete_label(request: web.Request) -> web.Response:
    forms.query(request)
    services, client, name = request.app[SERVICES], request[TOKEN], domain_of(request.match_info["name"])
    _require(client.may_label, "--may-label")

    def write(connection: Connection) -> None:
        label = _label(read_label(connection, name))
        if (label["by"], label["source"]) != (client.name, "api"):
            raise ConflictError(f"{label['by']} gave this label, and a token withdraws only its own")
        take_back(connection, label["id"])

    await services.database.write(write)
    return web.Response(status=204)
