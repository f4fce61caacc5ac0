"""Sites with a known hierarchy, visited in depth and as a night visits them."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from benchmarks.structure_scores import Pairs, path_of
from benchmarks.structure_sites import Sample, made_up_sites, samples, visited
from structure.analysis import whole_graph
from structure.crawling.sampler import Sampler
from structure.graph import SiteGraph
from structure.sitemap.combined import find_candidates
from structure.sitemap.features import Candidates
from structure.sitemap.layout import SiteLayout
from structure.sitemap.tree import Parents
from structure.summary import night_graph
from structure.templates import find_templates

FILES = ("hierarchies.jsonl.gz", "business-hierarchies.jsonl.gz")


class Example:
    """One visit of a site, with its candidate edges and the true parent of each page that has one."""

    def __init__(self, sample: Sample, graph: SiteGraph) -> None:
        self.layout = SiteLayout(graph)
        self.templates = find_templates([node.page for node in graph.read if node.page])
        self.paths = [path_of(node.url, sample) for node in graph.nodes]
        true_parent = {child: parent for parent, child in sample["edges"]}
        self.truth = {n: true_parent[path] for n, path in enumerate(self.paths) if n and path in true_parent}
        self._candidates = find_candidates(self.layout, self.templates)

    def candidates(self) -> Candidates:
        """A copy, since a draft adds to them."""
        return deepcopy(self._candidates, {id(self.layout): self.layout})

    def is_right(self, parent: int, child: int) -> bool:
        return child in self.truth and self.paths[parent] == self.truth[child]

    def edges(self, parents: Parents) -> Pairs:
        pairs = ((self.paths[parent], self.paths[child]) for child, parent in parents.items())
        return {(parent, child) for parent, child in pairs if parent and child and parent != child}


@dataclass(frozen=True)
class KnownSite:
    sample: Sample
    is_real: bool
    whole: Example
    night: Example


def known_sites(data: Path) -> Iterator[KnownSite]:
    for name in FILES:
        for sample in samples(data / name):
            yield known_site(sample, is_real=True)
    for sample in made_up_sites():
        yield known_site(sample, is_real=False)


def known_site(sample: Sample, *, is_real: bool) -> KnownSite:
    sampler = Sampler()
    site = visited(sample, frontier=sampler, max_pages=1000, deep=True)
    graph, _, _ = whole_graph(site, sampler.asked, sampler.skipped)
    return KnownSite(sample, is_real, Example(sample, graph), Example(sample, night_graph(visited(sample))))
