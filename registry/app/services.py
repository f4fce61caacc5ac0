"""What every handler can reach."""

from dataclasses import dataclass
from pathlib import Path

import jinja2
from aiohttp import web

from crawler.core.clock import Clock
from registry.app.database import Database
from registry.app.reporting import Reports
from registry.app.visits import Visits
from registry.review.answers import Choices
from registry.store.accounts import Reviewer, Role, Token


@dataclass(frozen=True)
class Services:
    database: Database
    reports: Reports
    choices: Choices
    templates: jinja2.Environment
    dictionaries: Path | None
    clock: Clock
    visits: Visits


@dataclass(frozen=True)
class Session:
    """The browser that asks for a page."""

    secret: str  # Its cookie.
    reviewer: Reviewer | None  # None until they sign in.


SERVICES = web.AppKey("services", Services)
SESSION = web.RequestKey("session", Session)
TOKEN = web.RequestKey("token", Token)


def reviewer_of(request: web.Request, role: Role = Role.LABELLER) -> str:
    """The name of the signed-in person. The request is refused unless their role covers `role`."""
    reviewer = request[SESSION].reviewer
    assert reviewer, "the guard lets nobody this far without a sign-in"
    if not reviewer.role.covers(role):
        raise web.HTTPForbidden(
            text=f"this takes the role {role}, and yours is {reviewer.role}; the operator can change it"
        )
    return reviewer.name
