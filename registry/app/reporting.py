"""Reports for pages and the API: their options from an address, and their responses."""

import base64
import hashlib

from aiohttp import web
from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.errors import InputError
from registry.app import forms
from registry.app.filters import STATUSES
from registry.app.services import SERVICES, choices_of
from registry.core.report_request import MAX_MIN_GROUP, NACE_REVISIONS, NAMES, ReportRequest
from registry.reports.frozen import read_frozen
from registry.review.labels import MissingError

CONTENT_TYPES = {"text": "text/plain", "json": "application/json", "csv": "text/csv", "html": "text/html"}
OPTIONS = (
    *("taxonomy", "count", "nace", "by", "category", "status", "secondary", "top", "min_group"),
    *("from_night", "to_night", "audit"),
)


def report_query(request: web.Request, *others: str) -> forms.Values:
    return forms.query(request, *OPTIONS, *others, repeatable=("by", "category"))


def asked_report(request: web.Request) -> ReportRequest:
    query, taxonomy = request.query, choices_of(request).taxonomy.id
    return ReportRequest(
        taxonomy=None if taxonomy == DEFAULT_TAXONOMY else taxonomy,
        count=forms.text(query, "count") or NAMES,
        nace=forms.text(query, "nace") or NACE_REVISIONS[0],
        by=forms.texts(request, "by"),
        categories=forms.texts(request, "category"),
        status=forms.one_of(query, "status", STATUSES),
        secondary=forms.flag(query, "secondary"),
        top=ReportRequest.top if (top := forms.number(query, "top")) is None else top,
        min_group=forms.number(query, "min_group", most=MAX_MIN_GROUP) or 0,
        from_night=forms.number(query, "from_night", least=1),
        to_night=forms.number(query, "to_night", least=1),
        audit=forms.number(query, "audit", least=1),
        dictionaries=request.app[SERVICES].dictionaries,
    )


def frozen_report(connection: Connection, name: str, file_format: str) -> str:
    try:
        return read_frozen(connection, name, file_format)
    except InputError:
        raise MissingError(f"no report is frozen as {name[:100]!r}") from None


def printed_response(printed: str, file_format: str) -> web.Response:
    response = web.Response(text=printed, content_type=CONTENT_TYPES[file_format])
    if file_format == "html":
        # Its one style sheet is inline, and a frozen report keeps that of the release that printed it.
        style = printed.partition("<style>")[2].partition("</style>")[0]
        digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
        policy = f"default-src 'none'; style-src 'sha256-{digest}'; form-action 'none'; base-uri 'none'"
        response.headers["Content-Security-Policy"] = f"{policy}; frame-ancestors 'none'"
    return response
