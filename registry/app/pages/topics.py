"""Topics: from a few words, through rounds of labelling, to a figure."""

from contextlib import suppress

from aiohttp import web

from classify.topics.learner import ROUND
from crawler.core.clock import stamp
from crawler.core.errors import InputError
from registry.app import forms, topic_steps
from registry.app.filters import RowLinks
from registry.app.rendering import go, page
from registry.app.services import SERVICES, reviewer_of
from registry.core.report_request import NAMES, ReportRequest
from registry.reports.render.headlines import headlines
from registry.store.accounts import Role
from registry.store.batches import list_batches
from registry.store.decisions import left_for
from registry.store.topics import Topic, list_topics
from registry.topics import catalogue, learning

routes = web.RouteTableDef()


@routes.get("/topics")
async def list_all(request: web.Request) -> web.Response:
    return await _topics(request, forms.query(request, "description"))


async def _topics(request: web.Request, sent: forms.Values, problem: str | None = None) -> web.Response:
    topics = await request.app[SERVICES].database.read(list_topics)
    values = {"topics": topics, "sent": sent, "problem": problem, "max_description": catalogue.MAX_DESCRIPTION}
    return await page(request, "topics", status=400 if problem else 200, **values)


@routes.post("/topics")
async def add(request: web.Request) -> web.Response:
    reviewer_of(request, Role.ANALYST)
    form = await request.post()
    name = "-".join((forms.text(form, "name") or "").split())
    try:
        await topic_steps.add(request.app[SERVICES], name, forms.text(form, "description") or "")
        go(request, f"/topics/{name}")
    except InputError as error:
        return await _topics(request, form, str(error))


async def _topic(request: web.Request) -> Topic:
    return await request.app[SERVICES].database.read(lambda c: catalogue.find_topic(c, request.match_info["name"]))


@routes.get("/topics/{name}")
async def show(request: web.Request) -> web.Response:
    forms.query(request)
    services = request.app[SERVICES]
    job = services.topic_jobs.latest.get(request.match_info["name"])
    is_busy = bool(job and job.is_running)  # Before the topic is read, or a job that ends between would be missed.
    topic, progress, report, is_ready = await _topic(request), None, None, not is_busy
    if topic.labels and not is_busy:
        with suppress(InputError):  # There is no text to learn from, which the next round will say.
            learnt, is_ready = await services.topic_progress.soon(topic.id)
            progress = learning.describe_progress(learnt.value) if learnt and is_ready else None
    if topic.applied_at and not is_busy:
        asked = ReportRequest(taxonomy=topic.id, dictionaries=services.dictionaries)
        counted, is_counted = await services.reports.soon(asked)
        report, is_ready = counted.value if counted and is_counted else None, is_ready and is_counted
    return await page(
        request,
        "topic",
        topic=topic,
        job=job,
        is_busy=is_busy,
        is_ready=is_ready,
        progress=progress,
        report=report,
        headlines=headlines,
        links=RowLinks(topic.id, NAMES),
        round=ROUND,
        max_round=learning.MAX_ROUND,
    )


@routes.post("/topics/{name}/rounds")
async def label_round(request: web.Request) -> web.Response:
    """Go on with an unfinished round, or else start the next."""
    services, topic, reviewer = request.app[SERVICES], await _topic(request), reviewer_of(request)
    size = forms.number(await request.post(), "size", 1, learning.MAX_ROUND) or ROUND
    store, at = services.database.store, stamp(services.clock())

    def next_batch() -> int:
        with store.read() as connection:
            for batch in list_batches(connection):
                is_round = (batch.queue, batch.taxonomy) == (learning.TOPIC_QUEUE, topic.id)
                if is_round and not batch.closed and left_for(connection, batch, reviewer):
                    return batch.id
        return learning.next_batch(store, topic.id, size, by=reviewer, at=at)

    try:
        services.topic_jobs.check_idle(topic.id)
        batch = await services.database.run("scan", next_batch)
    except InputError as error:
        go(request, f"/topics/{topic.id}", f"No round was started: {error}.")
    go(request, f"/batches/{batch}/review")


@routes.post("/topics/{name}")
async def change(request: web.Request) -> web.Response:
    reviewer_of(request, Role.ANALYST)
    services, form, name = request.app[SERVICES], await request.post(), (await _topic(request)).id
    database, action = services.database, forms.one_of(form, "action", ("apply", "rename", "remove"))
    try:
        services.topic_jobs.check_idle(name)
        if action == "remove":
            await database.run("scan", lambda: catalogue.remove_topic(database.store, name))
            go(request, "/topics", f"{name} is removed, with its answers, labels and audits.")
        if action == "rename":
            new = "-".join((forms.text(form, "name") or "").split())
            await database.run("scan", lambda: catalogue.rename_topic(database.store, name, new))
            go(request, f"/topics/{new}", f"{name} is now {new}.")
        await topic_steps.apply(services, name)
    except InputError as error:
        go(request, f"/topics/{name}", f"Nothing was changed: {error}.")
    go(request, f"/topics/{name}")
