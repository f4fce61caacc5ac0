"""The API's topics. Their labels and figures are those of any taxonomy."""

from dataclasses import asdict
from typing import Any

import msgspec
from aiohttp import web

from classify.topics.learner import ROUND
from registry.app import forms, topic_steps
from registry.app.api.access import read_body, require_labelling
from registry.app.rendering import json_response
from registry.app.services import SERVICES
from registry.store.topics import list_topics
from registry.topics.catalogue import find_topic
from registry.topics.learning import MAX_ROUND, describe_progress, next_sites

routes = web.RouteTableDef()


class NewTopic(msgspec.Struct, forbid_unknown_fields=True):
    id: str
    description: str


def _job(request: web.Request, name: str) -> dict[str, Any]:
    """Read this before the topic, or a job that ends between the two would look unfinished for ever."""
    job = request.app[SERVICES].topic_jobs.latest.get(name)
    return {"busy": bool(job and job.is_running), "problem": job.problem if job else None}


async def _topic(request: web.Request, name: str) -> dict[str, Any]:
    job = _job(request, name)
    return asdict(await request.app[SERVICES].database.read(lambda c: find_topic(c, name))) | job


@routes.get("/api/topics")
async def list_all(request: web.Request) -> web.Response:
    forms.query(request)
    topics = await request.app[SERVICES].database.read(list_topics)
    return json_response({"topics": [await _topic(request, topic.id) for topic in topics]})


@routes.post("/api/topics")
async def add(request: web.Request) -> web.Response:
    forms.query(request)
    require_labelling(request)
    new = await read_body(request, NewTopic, "a topic")
    await topic_steps.add(request.app[SERVICES], new.id, new.description)
    return json_response(await _topic(request, new.id), 201)


@routes.get("/api/topics/{name}")
async def get(request: web.Request) -> web.Response:
    forms.query(request)
    return json_response(await _topic(request, request.match_info["name"]))


@routes.get("/api/topics/{name}/next")
async def next_round(request: web.Request) -> web.Response:
    size = forms.number(forms.query(request, "size"), "size", 1, MAX_ROUND) or ROUND
    services, name = request.app[SERVICES], request.match_info["name"]
    services.topic_jobs.check_idle(name)
    chosen = await services.database.run("scan", lambda: next_sites(services.database.store, name, size))
    return json_response({"domains": chosen.domains, "progress": describe_progress(chosen.progress)})


@routes.post("/api/topics/{name}/apply")
async def apply(request: web.Request) -> web.Response:
    forms.query(request)
    require_labelling(request)
    name = (await _topic(request, request.match_info["name"]))["id"]
    await topic_steps.apply(request.app[SERVICES], name)
    return json_response(await _topic(request, name), 202)
