"""What a request can choose from: the store's taxonomies, and the groups of each dimension."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from classify.taxonomy import ACTIVITY, INDUSTRY, NACE
from registry.reports.shares import APART
from registry.review.answers import Choices
from registry.store import Store
from registry.store.dimensions import UNKNOWN, Dimension, count_groups, known_dimensions
from registry.store.taxonomies import known_taxonomies, topic_names

MAX_GROUPS = 400  # Of one dimension in a list: the largest.
Groups = Mapping[str, list[str]]  # By dimension.
_FROM_TAXONOMIES = ("category", "sector", INDUSTRY, ACTIVITY)


@dataclass(frozen=True)
class Catalogue:
    taxonomies: Mapping[str, Choices]
    topics: set[str]
    dimensions: Mapping[str, Dimension]  # Without the private ones.

    def options(self, choices: Choices, stored: Groups) -> dict[str, dict[str, str]]:
        """For each dimension, the groups to offer in a list, with their names."""
        found = {name: {group: group for group in stored.get(name, ())} for name in self.dimensions}
        found |= {name: {group: group for group in it.order} for name, it in self.dimensions.items() if it.order}
        named = {"category": choices, **{name: self.taxonomies.get(name) for name in (INDUSTRY, ACTIVITY)}}
        for name, some in named.items():
            categories = some.taxonomy.categories.items() if some else ()
            found[name] = dict(sorted(((id_, it.name) for id_, it in categories), key=lambda pair: pair[1]))
        found["sector"] = {letter: f"{letter} · {it.name}" for letter, it in choices.sectors.items()}
        for name in _FROM_TAXONOMIES:
            found[name] |= APART | {UNKNOWN: "None given"}
        return found


class CatalogueReader:
    """Reads the catalogue anew for each request, since a command may add a topic at any time."""

    def __init__(self, dictionaries: Path | None) -> None:
        self._dictionaries = dictionaries
        self.default = Choices(dictionaries)
        self._choices: dict[str, Choices] = {}

    def read(self, connection: Connection) -> Catalogue:
        taxonomies = {}
        for name, taxonomy in known_taxonomies(connection, self._dictionaries).items():
            if name != NACE:
                kept = self._choices.get(name)
                taxonomies[name] = kept if kept and kept.taxonomy == taxonomy else Choices(self._dictionaries, taxonomy)
        self._choices = taxonomies
        order = (self.default.taxonomy.id, INDUSTRY, ACTIVITY)
        taxonomies = {name: taxonomies[name] for name in (*order, *taxonomies) if name in taxonomies}
        dimensions = {name: it for name, it in known_dimensions(connection).items() if not it.private}
        return Catalogue(taxonomies, topic_names(connection), dimensions)


def stored_groups(store: Store) -> Groups:
    """The groups that the records have, in each dimension that has no fixed ones. Each takes a scan."""
    found = {}
    with store.read() as connection:
        for name, dimension in known_dimensions(connection).items():
            if not (dimension.private or dimension.order or name in _FROM_TAXONOMIES):
                groups = [group for group, _ in count_groups(connection, name).most_common(MAX_GROUPS)]
                found[name] = sorted(groups, key=lambda group: (group == UNKNOWN, group.lower()))
    return found
