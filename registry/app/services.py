"""What every handler can reach."""

from dataclasses import dataclass
from pathlib import Path

import jinja2
from aiohttp import web

from classify.taxonomy import DEFAULT_TAXONOMY
from classify.topics.learner import TopicProgress
from crawler.core.clock import Clock
from registry.app import forms
from registry.app.cache import StoreCache
from registry.app.catalogue import Catalogue, CatalogueReader, Groups
from registry.app.database import Database
from registry.app.topic_jobs import TopicJobs
from registry.app.visits import Visits
from registry.core.report_request import ReportRequest
from registry.reports.changes.listing import FoundChanges
from registry.reports.figures import Report
from registry.review.answers import Choices
from registry.store.accounts import Reviewer, Role, Token


@dataclass(frozen=True)
class Services:
    database: Database
    catalogue: CatalogueReader
    reports: StoreCache[ReportRequest, Report]
    changes: StoreCache[tuple[int | None, int | None], FoundChanges]  # By the nights compared.
    groups: StoreCache[None, Groups]
    topic_progress: StoreCache[str, TopicProgress]
    topic_jobs: TopicJobs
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
CATALOGUE = web.RequestKey("catalogue", Catalogue)


def reviewer_of(request: web.Request, role: Role = Role.LABELLER) -> str:
    """The name of the signed-in person. The request is refused unless their role covers `role`."""
    reviewer = request[SESSION].reviewer
    assert reviewer, "the guard lets nobody this far without a sign-in"
    if not reviewer.role.covers(role):
        raise web.HTTPForbidden(
            text=f"this takes the role {role}, and yours is {reviewer.role}; the operator can change it"
        )
    return reviewer.name


def choices_of(request: web.Request, values: forms.Values | None = None) -> Choices:
    """The choices of the taxonomy that a form, or by default the query, names."""
    known = request[CATALOGUE].taxonomies
    return known[forms.one_of(request.query if values is None else values, "taxonomy", known) or DEFAULT_TAXONOMY]
