"""Learn a topic from the store's labels, and choose the sites to label next."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from classify.profiles import profile_of, spellings_of
from classify.topics import YES
from classify.topics.learner import FEWEST_TO_JUDGE, ROUND, Pool, TopicLearner, TopicProgress, telling_lemmas
from classify.topics.model import spelling
from crawler.core.errors import InputError
from registry.review.batches import add_batch_of
from registry.search import search_domains
from registry.store import Store
from registry.store.labels import audited_names, labelled_domains, list_labels, training_sites
from registry.store.profiles import read_profiles, sample_profiles, usual_language
from registry.store.topics import TopicExample, read_examples
from registry.topics.catalogue import find_topic
from registry.topics.profiles import description_profile, shipped_reader

SAMPLE, CANDIDATES = 4000, 2000
MAX_EXAMPLES = 2000  # The latest labels that a topic learns from.
MAX_ROUND = 1000
TOPIC_QUEUE = "topic"
_SEARCH_WORDS = 8


@dataclass(frozen=True)
class LearntTopic:
    learner: TopicLearner
    domains: list[str]  # Of the learner's pool.
    spellings: dict[int, str]


@dataclass(frozen=True)
class Round:
    domains: list[str]
    progress: TopicProgress


def topic_examples(connection: Connection, name: str) -> tuple[list[TopicExample], dict[int, str]]:
    """The labels to learn from, the oldest first, and the spellings of their lemmas. Audited sites are left out."""
    order = {label.domain: label.settlement or 0 for label in list_labels(connection, name)}
    latest = heapq.nlargest(MAX_EXAMPLES, training_sites(connection, name), key=lambda it: order[it.domain])
    examples, spellings = [], dict[int, str]()
    for labelled in reversed(latest):
        text = shipped_reader().read(labelled.site)
        examples.append(TopicExample(labelled.domain, labelled.category, profile_of(text)))
        spellings |= spellings_of(text)
    left_out = order.keys() | audited_names(connection, name)
    carried = [example for example in read_examples(connection, name) if example.domain not in left_out]
    return [*carried, *examples][-MAX_EXAMPLES:], spellings


def learn_topic(connection: Connection, name: str) -> LearntTopic:
    """Fit a topic among a random sample of the sites and, in a large store, those that a search for it finds."""
    description = find_topic(connection, name).description
    examples, spellings = topic_examples(connection, name)
    profile, described = description_profile(description, usual_language(connection))
    spellings |= described
    sample, weight = sample_profiles(connection, SAMPLE)
    if not sample:
        raise InputError("the store has no active site with stored text; run a night first")
    candidates = _found_by_search(connection, description, examples, sample, spellings) if weight > 1 else {}
    done = labelled_domains(connection, name) | audited_names(connection, name)
    candidates = {domain: packed for domain, packed in candidates.items() if domain not in done}
    sample = {domain: packed for domain, packed in sample.items() if domain not in done and domain not in candidates}
    learner = TopicLearner(
        profile,
        [(example.profile, example.label == YES) for example in examples],
        Pool(list(sample.values()), list(candidates.values()), weight),
        shipped_reader().lexicon,
    )
    return LearntTopic(learner, [*sample, *candidates], spellings)


def _found_by_search(
    connection: Connection,
    description: str,
    examples: Sequence[TopicExample],
    sample: Mapping[str, bytes],
    spellings: Mapping[int, str],
) -> dict[str, bytes]:
    """The profiles of the best hits for the description, and for the words that mark the sites labelled yes."""
    lemmas = telling_lemmas([example.profile for example in examples if example.label == YES], list(sample.values()))
    telling = [word for lemma in lemmas if (word := spelling(lemma, shipped_reader().lexicon, spellings))]
    queries = [words for words in (description.split(), telling[:_SEARCH_WORDS]) if words]
    hits = {domain for words in queries for domain in search_domains(connection, words, CANDIDATES // len(queries))}
    return read_profiles(connection, sorted(hits))


def next_sites(store: Store, name: str, size: int = ROUND) -> Round:
    """The unlabelled sites whose labels would teach the topic most, and how far it has come."""
    if not 1 <= size <= MAX_ROUND:
        raise InputError(f"a round has from 1 to {MAX_ROUND:,} sites")
    with store.read() as connection:
        learnt = learn_topic(connection, name)
    return Round([learnt.domains[place] for place in learnt.learner.choose(size)], learnt.learner.progress())


def next_batch(store: Store, name: str, size: int = ROUND, *, by: str, at: str) -> int:
    """Put the next round into a batch for the review screen, and return its number."""
    return add_batch_of(store, TOPIC_QUEUE, name, next_sites(store, name, size).domains, by=by, at=at)


def describe_progress(progress: TopicProgress) -> str:
    """Say in a few sentences how good the topic is, and whether to go on labelling."""
    said = f"Learnt from {progress.yes:,} yes and {progress.no:,} no."
    if not progress.yes and progress.no >= 2 * ROUND:
        return f"{said} No site has fitted yet: label one that you know of, or start again with other words."
    said += f" It takes about {progress.sites:,} unlabelled sites to be in the topic."
    if progress.f1 is None or progress.change is None:
        return f"{said} It needs {FEWEST_TO_JUDGE} labels, of both kinds, before it can say how good it is."
    guess = "over 0.95" if progress.f1 > 0.95 else f"about {progress.f1:.2f}"
    return (
        f"{said} By its own guess its F1 is {guess}, which only an audit can confirm. "
        f"The last two rounds of {ROUND} labels each changed up to {progress.change:.0%} of its sites, "
        f"so more labels {'have stopped helping' if progress.is_stable else 'still help'}."
    )
