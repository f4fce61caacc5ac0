"""Keep a labelled site's category, sector, industry and activity in agreement.

Each activity names its industry, its sector and the categories that go with it. A label narrows the activities that
are possible. A machine's answer that one of those allows stays, and any other is replaced or dropped. A label is
never overruled, not even by another label.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from classify.taxonomy import ACTIVITY, DEFAULT_TAXONOMY, INDUSTRY, NACE, Taxonomy
from registry.store.reconciled import LinkedFields, LinkedLabel, linked_labels, replace_reconciled
from registry.store.records import NONE_LABEL, PARKED_LABEL
from registry.store.taxonomies import known_taxonomies


@dataclass(frozen=True)
class Combination:
    """One answer in each linked taxonomy that can be true together."""

    answers: Mapping[str, str | None]
    frequency: float


def combinations(taxonomies: Mapping[str, Taxonomy]) -> list[Combination]:
    activities = taxonomies[ACTIVITY].categories if ACTIVITY in taxonomies else {}
    return [
        Combination({ACTIVITY: id_, INDUSTRY: it.parent, NACE: it.sector, DEFAULT_TAXONOMY: category}, it.frequency)
        for id_, it in activities.items()
        for category in it.agrifood
    ]


def reconcile(connection: Connection, domains: Collection[str] | None = None) -> None:
    """Work out the linked fields of some labelled names again, or by default of all."""
    possible, fields = combinations(known_taxonomies(connection)), {}
    for domain, machine, labels in linked_labels(connection, domains):
        taxonomies = {label.taxonomy for label in labels}
        # A site from before industries has nothing that a category's label could contradict.
        if (machine.industry or taxonomies != {DEFAULT_TAXONOMY}) and PARKED_LABEL not in (it.label for it in labels):
            fields[domain] = reconciled_fields(machine, labels, possible)
    replace_reconciled(connection, domains, fields)


def reconciled_fields(machine: LinkedFields, labels: Sequence[LinkedLabel], every: list[Combination]) -> LinkedFields:
    """The fields of one site, given the machine's answers and people's labels, the latest first."""
    guessed = {
        DEFAULT_TAXONOMY: machine.category,
        INDUSTRY: machine.industry,
        ACTIVITY: machine.activity,
        NACE: machine.sector,
    }
    said = {label.taxonomy: None if label.label == NONE_LABEL else label.label for label in labels}
    if chosen := next((label.sector for label in labels if label.sector_chosen), None):
        said[NACE] = chosen
    answers = guessed | said
    sure = {DEFAULT_TAXONOMY: machine.confidence, INDUSTRY: machine.industry_confidence} | dict.fromkeys(said, 1.0)
    if answers != guessed:
        possible = every
        for taxonomy, answer in said.items():
            possible = _having(possible, taxonomy, answer) or possible
        if possible is every:  # No activity goes with the label, such as an analyst's own category.
            if said.get(DEFAULT_TAXONOMY, machine.category) != machine.category or INDUSTRY in said:
                answers = dict.fromkeys(guessed) | {DEFAULT_TAXONOMY: machine.category} | said
        else:
            for taxonomy in (name for name in (ACTIVITY, INDUSTRY, DEFAULT_TAXONOMY, NACE) if name not in said):
                answers[taxonomy], share = _infer(possible, taxonomy, guessed[taxonomy])
                possible = _having(possible, taxonomy, answers[taxonomy]) or possible
                if answers[taxonomy] != guessed[taxonomy]:
                    sure[taxonomy] = share
    if answers[NACE] is None and answers[ACTIVITY] is None:  # The labelled category's usual sector.
        answers[NACE] = next((label.sector for label in labels if label.sector), None)
    return LinkedFields(
        category=answers[DEFAULT_TAXONOMY],
        confidence=sure[DEFAULT_TAXONOMY],
        sector=answers[NACE],
        industry=answers[INDUSTRY],
        industry_confidence=sure[INDUSTRY] if answers[INDUSTRY] else None,
        activity=answers[ACTIVITY],
    )


def _having(possible: list[Combination], taxonomy: str, answer: str | None) -> list[Combination]:
    return [one for one in possible if answer and one.answers[taxonomy] == answer]


def _infer(possible: list[Combination], taxonomy: str, guess: str | None) -> tuple[str | None, float]:
    """The machine's guess if it is possible, else the only possible answer, else none; and that answer's share.

    Every active site has a category, so there the commonest possible one is taken.
    """
    weights = Counter[str | None]()
    for one in possible:
        weights[one.answers[taxonomy]] += round(100 * one.frequency)
    commonest = weights.most_common(1)[0][0]
    if guess and guess in weights:
        answer: str | None = guess
    else:
        answer = commonest if len(weights) == 1 or taxonomy == DEFAULT_TAXONOMY else None
    return answer, round(weights[answer] / max(weights.total(), 1), 3)
