"""The API's domains, their search, and what they can be filtered by."""

from dataclasses import replace
from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from registry.app import forms, text_search
from registry.app.api.access import check_dimensions, require_registrants
from registry.app.domain_detail import find_record
from registry.app.filters import API_FILTERS, api_filter, paging
from registry.app.openapi import api_description
from registry.app.rendering import json_response
from registry.app.services import CATALOGUE, SERVICES
from registry.core.record_filter import RecordFilter
from registry.formats.export.selection import REGISTRANT_FIELDS
from registry.store.directory import SUMMARY_FIELDS, Listing
from registry.store.history import read_history
from registry.store.records import read_stored

routes = web.RouteTableDef()


@routes.get("/api/openapi.json", name="openapi")
async def description(_: web.Request) -> web.Response:
    return json_response(api_description())


async def _filter(request: web.Request, *others: str) -> RecordFilter:
    forms.query(request, *others, *API_FILTERS, repeatable=("where",))
    wanted = api_filter(request)
    await check_dimensions(request, (name for name, _ in wanted.groups), as_filter=True)
    return wanted


@routes.get("/api/domains")
async def domains(request: web.Request) -> web.Response:
    wanted = replace(await _filter(request, "q", "after", "limit", "total"), words=forms.text(request.query, "q"))
    (after, limit), with_total = paging(request.query), forms.flag(request.query, "total")

    def read(connection: Connection) -> dict[str, Any]:
        listing = Listing(connection, wanted)
        found = listing.page(after, limit)
        rows = [dict(zip(SUMMARY_FIELDS, row, strict=True)) for row in found.rows]
        return {"domains": rows, "next": found.next} | ({"total": listing.count()} if with_total else {})

    return json_response(await request.app[SERVICES].database.scan(read))


@routes.get("/api/domains/{name}")
async def domain(request: web.Request) -> web.Response:
    if with_registrant := forms.flag(forms.query(request, "registrant"), "registrant"):
        require_registrants(request)

    def read(connection: Connection) -> dict[str, Any]:
        record = find_record(connection, request.match_info["name"])
        return record.as_dict() | (read_stored(connection, record.domain, REGISTRANT_FIELDS) if with_registrant else {})

    return json_response(await request.app[SERVICES].database.read(read))


@routes.get("/api/domains/{name}/history")
async def history(request: web.Request) -> web.Response:
    forms.query(request)
    database, name = request.app[SERVICES].database, request.match_info["name"]
    rows = await database.read(lambda c: read_history(c, find_record(c, name).domain))
    return json_response({"history": [row._asdict() for row in rows]})


@routes.get("/api/search")
async def search(request: web.Request) -> web.Response:
    wanted, (_, limit) = await _filter(request, *text_search.PARAMETERS), paging(request.query)
    return json_response(await request.app[SERVICES].database.scan(text_search.asked_search(request, wanted, limit)))


@routes.get("/api/taxonomies")
async def taxonomies(request: web.Request) -> web.Response:
    forms.query(request)
    catalogue = request[CATALOGUE]
    described = [
        {
            "id": name,
            "name": choices.taxonomy.name,
            "is_topic": name in catalogue.topics,
            "labels": [
                {"id": it.id, "name": it.name, "definition": it.definition, "parent": it.parent}
                for it in choices.labels.values()
            ],
        }
        for name, choices in catalogue.taxonomies.items()
    ]
    return json_response({"taxonomies": described, "dimensions": list(catalogue.dimensions)})
