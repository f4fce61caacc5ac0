"""The steps of a topic that pages and the API share."""

from crawler.core.clock import stamp
from registry.app.services import Services
from registry.topics.applying import apply_topic
from registry.topics.catalogue import add_topic
from registry.topics.profiles import backfill_profiles


async def add(services: Services, name: str, description: str) -> None:
    """Add a topic. In a store from before topics, the stored text is then read once, in the background."""
    store, at = services.database.store, stamp(services.clock())
    await services.database.run("scan", lambda: add_topic(store, name, description, at=at))
    await services.topic_jobs.start(name, "reading the stored text", lambda count: backfill_profiles(store, count))


async def apply(services: Services, name: str) -> None:
    """Start answering a topic for every stored site."""
    store, at = services.database.store, stamp(services.clock())
    await services.topic_jobs.start(
        name, "answering for every site", lambda count: apply_topic(store, name, at=at, progress=count)
    )
