"""Reports for pages and the API. On a large store one takes many seconds, so each is kept until the store changes."""

import asyncio
import base64
import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aiohttp import web
from sqlalchemy import Connection, func, select

from crawler.core.clock import Clock
from crawler.core.errors import InputError
from registry.app import forms
from registry.app.database import Database
from registry.core.report_request import FORMATS, MAX_MIN_GROUP, NAMES, ReportRequest
from registry.reports.build import build_report
from registry.reports.figures import Report
from registry.reports.frozen import read_frozen
from registry.review.labels import MissingError
from registry.store.tables.nights import nights
from registry.store.tables.records import erased, history
from registry.store.tables.reports import audit_items
from registry.store.tables.review import settlements

KEPT = 16
FRESH_FOR = 20  # Times as long as it took to build. An archive, for one, changes records and leaves no mark.
CONTENT_TYPES = {"text": "text/plain", "json": "application/json", "csv": "text/csv", "html": "text/html"}
PARAMETERS = ("format", "count", "by", "category", "secondary", "top", "min_group", "from_night", "to_night", "audit")
_MARKS = (
    func.max(history.c.id),
    func.sum(nights.c.done),
    func.count(nights.c.finished_at),
    func.count(erased.c.digest),
    func.count(audit_items.c.answer),
    func.max(audit_items.c.answered_at),
    func.max(audit_items.c.audit),
    func.count(settlements.c.id),
    func.max(settlements.c.id),
)


@dataclass(frozen=True)
class Built:
    report: Report
    at: float
    marks: tuple[Any, ...]
    fresh_until: float


def _marks(connection: Connection) -> tuple[Any, ...]:
    return tuple(connection.execute(select(*(select(mark).scalar_subquery() for mark in _MARKS))).one())


class Reports:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._built: dict[ReportRequest, Built] = {}
        self._building: dict[ReportRequest, asyncio.Task[Built]] = {}

    async def current(self, request: ReportRequest) -> Built:
        """One that reflects every label given before this call."""
        marks = await self._database.read(_marks)
        if (kept := self._built.get(request)) and kept.marks == marks and time.monotonic() < kept.fresh_until:
            return kept
        if request in self._building and (built := await self._build(request)).marks == marks:
            return built
        return await self._build(request)

    async def soon(self, request: ReportRequest, seconds: float) -> tuple[Built | None, bool]:
        """The current report and True, or after that long the last one, if any, and False. The work goes on."""
        try:
            return await asyncio.wait_for(self.current(request), seconds), True
        except TimeoutError:
            return self._built.get(request), False

    def _build(self, request: ReportRequest) -> asyncio.Future[Built]:
        if request not in self._building:
            task = self._building[request] = asyncio.create_task(self._keep(request))
            task.add_done_callback(lambda done: done.cancelled() or done.exception())  # Nobody may be waiting.
        return asyncio.shield(self._building[request])

    async def _keep(self, request: ReportRequest) -> Built:
        def build() -> Built:
            began, now = time.monotonic(), self._clock()
            with self._database.store.read() as connection:
                marks = _marks(connection)
            report = build_report(self._database.store, request, now=now)
            return Built(report, now, marks, began + FRESH_FOR * (time.monotonic() - began))

        try:
            built = await self._database.run("report", build)
        finally:
            del self._building[request]
        others = [(key, kept) for key, kept in self._built.items() if key != request]
        self._built = dict([*others, (request, built)][-KEPT:])
        return built


def asked_report(request: web.Request, dictionaries: Path | None) -> ReportRequest:
    query = request.query
    return ReportRequest(
        count=forms.text(query, "count") or NAMES,
        by=forms.texts(request, "by"),
        categories=forms.texts(request, "category"),
        secondary=forms.flag(query, "secondary"),
        top=ReportRequest.top if (top := forms.number(query, "top")) is None else top,
        min_group=forms.number(query, "min_group", most=MAX_MIN_GROUP) or 0,
        from_night=forms.number(query, "from_night", least=1),
        to_night=forms.number(query, "to_night", least=1),
        audit=forms.number(query, "audit", least=1),
        dictionaries=dictionaries,
    )


def asked_format(query: Mapping[str, Any], default: str) -> str:
    return forms.one_of(query, "format", FORMATS) or default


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
