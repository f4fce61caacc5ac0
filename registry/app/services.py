"""What every handler can reach."""

from dataclasses import dataclass
from pathlib import Path

import jinja2
from aiohttp import web

from crawler.core.clock import Clock
from registry.app.database import Database
from registry.app.reporting import Reports
from registry.review.answers import Choices


@dataclass(frozen=True)
class Services:
    database: Database
    reports: Reports
    choices: Choices
    templates: jinja2.Environment
    dictionaries: Path | None
    clock: Clock


@dataclass(frozen=True)
class Visitor:
    """Who is at a page."""

    secret: str  # Their cookie.
    reviewer: str | None  # None until they sign in.


@dataclass(frozen=True)
class ApiClient:
    """Who is calling the API."""

    name: str
    may_label: bool
    may_see_registrants: bool


SERVICES = web.AppKey("services", Services)
VISITOR = web.RequestKey("visitor", Visitor)
CLIENT = web.RequestKey("client", ApiClient)


def reviewer_of(request: web.Request) -> str:
    name = request[VISITOR].reviewer
    assert name, "the guard lets nobody this far without a sign-in"
    return name
