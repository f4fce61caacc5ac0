"""Answer a topic for the stored sites, and keep those answers up to date."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from classify.profiles import unpack_profiles
from classify.topics import YES
from classify.topics.learner import TopicProgress
from classify.topics.model import TopicModel
from registry.core.packing import pack_answer
from registry.store import Store, topics
from registry.store.answers import save_answers
from registry.store.profiles import profiles_to_answer
from registry.store.taxonomies import topic_names
from registry.topics.catalogue import find_topic
from registry.topics.learning import learn_topic
from registry.topics.profiles import backfill_profiles, shipped_reader

log = logging.getLogger(__name__)

BATCH = 2000
Progress = Callable[[int], None]


@dataclass(frozen=True)
class Applied:
    sites: int
    yes: int  # By the machine, before labels are laid over.
    progress: TopicProgress


def apply_topic(store: Store, name: str, *, at: str, progress: Progress = lambda _: None) -> Applied:
    """Learn the topic from its labels as they stand, and answer for every stored site."""
    backfill_profiles(store, progress)
    with store.read() as connection:
        labels, learnt = find_topic(connection, name).labels, learn_topic(connection, name)
    model = learnt.learner.model(learnt.spellings)
    with store.write() as connection:
        topics.save_topic_model(connection, name, model.to_bytes(), labels)
    counts = _answer(store, name, model, None, at, progress)
    return Applied(counts.total(), counts[YES], learnt.learner.progress())


def update_topics(store: Store, *, at: str) -> None:
    """Answer each applied topic for the sites that were read since, with the model that was applied."""
    with store.read() as connection:
        applied = [topic for topic in topics.list_topics(connection) if topic.applied_labels is not None]
    if applied:
        backfill_profiles(store)
    for topic in applied:
        with store.read() as connection:
            packed = topics.read_topic_model(connection, topic.id)
        if packed:
            counts = _answer(store, topic.id, TopicModel.from_bytes(packed), topic.applied_at, at, lambda _: None)
            log.info("topic %s: answered for %s sites that were read anew", topic.id, f"{counts.total():,}")


def _answer(
    store: Store, name: str, model: TopicModel, since: str | None, at: str, progress: Progress
) -> Counter[str | None]:
    counts, last = Counter[str | None](), ""
    while True:
        # One transaction reads and writes, so that no answer is stored for a site that has just gone.
        with store.write() as connection:
            if name not in topic_names(connection):  # It was removed or renamed meanwhile.
                return counts
            if not (found := profiles_to_answer(connection, name, since, last, BATCH)):
                topics.mark_applied(connection, name, at)
                return counts
            answers = list(model.answers(unpack_profiles([packed for _, packed in found]), shipped_reader().lexicon))
            packed = (pack_answer(name, answer.as_json()) for answer in answers)
            save_answers(connection, list(zip((domain for domain, _ in found), packed, strict=True)))
        counts.update(answer.category for answer in answers)
        last = found[-1][0]
        progress(counts.total())
