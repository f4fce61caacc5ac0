"""How far reviewers agree, on the sites that two of them labelled without seeing each other's answer."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from registry.store.decisions import count_answer_pairs

Pairs = Counter[tuple[str, str]]  # How often the one said this, and the other that.


@dataclass(frozen=True)
class Agreement:
    sites: int
    alike: int
    kappa: float | None  # None when all answers are one and the same, so that chance would agree too.


@dataclass(frozen=True)
class Agreements:
    overall: Agreement | None
    by_batch: dict[int, Agreement]
    by_reviewers: dict[tuple[str, str], Agreement]
    confusions: list[tuple[tuple[str, str], int]]  # The commonest first.


def cohen(pairs: Pairs) -> Agreement:
    """Cohen's kappa, between the same two people."""
    firsts, seconds, sites = Counter[str](), Counter[str](), pairs.total()
    for (first, second), count in pairs.items():
        firsts[first] += count
        seconds[second] += count
    alike = sum(count for (first, second), count in pairs.items() if first == second)
    by_chance = sum(count * seconds[label] for label, count in firsts.items())
    return Agreement(
        sites, alike, (alike * sites - by_chance) / (sites**2 - by_chance) if by_chance < sites**2 else None
    )


def fleiss(pairs: Pairs) -> Agreement:
    """Fleiss's kappa, for when the two people differ from site to site. It is Cohen's with both orders pooled."""
    both = cohen(pairs + Pairs({(second, first): count for (first, second), count in pairs.items()}))
    return Agreement(both.sites // 2, both.alike // 2, both.kappa)


def agreements(connection: Connection, taxonomy: str = DEFAULT_TAXONOMY, viewer: str | None = None) -> Agreements:
    """Kappa overall, for each batch and for each pair of reviewers, with the answers that they confuse most.

    The confusions leave out each pair in which the `viewer` can still undo an answer, since it shows the other's.
    """
    overall, confusions = Pairs(), Pairs()
    by_batch, by_reviewers = defaultdict[int, Pairs](Pairs), defaultdict[tuple[str, str], Pairs](Pairs)
    for pair, count in count_answer_pairs(connection, taxonomy).items():
        (first, said), (second, also) = sorted([(pair.first, pair.first_answer), (pair.second, pair.second_answer)])
        for pairs in (overall, by_batch[pair.batch], by_reviewers[first, second]):
            pairs[said, also] += count
        if said != also and (pair.is_final or viewer not in (first, second)):
            confusions[min(said, also), max(said, also)] += count
    return Agreements(
        fleiss(overall) if overall else None,
        {batch: fleiss(pairs) for batch, pairs in by_batch.items()},
        {people: cohen(pairs) for people, pairs in sorted(by_reviewers.items())},
        sorted(confusions.items(), key=lambda item: (-item[1], item[0])),
    )
