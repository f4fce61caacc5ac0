"""The default method: every kind of evidence votes, and the tree with the best votes wins."""

from collections import Counter

from structure.graph import HOME, SiteGraph
from structure.sitemap.declared import vote_declared
from structure.sitemap.folders import vote_addresses, vote_folder_heads
from structure.sitemap.layout import SiteLayout
from structure.sitemap.listings import vote_listings
from structure.sitemap.menus import vote_menus
from structure.sitemap.narrower import vote_narrower
from structure.sitemap.tree import Parents, best_tree
from structure.sitemap.votes import ParentEvidence, Votes

SURE = 1.5  # The score from which a page's place speaks for its siblings'.


def combined_sitemap(graph: SiteGraph, templates: list[list[int]]) -> tuple[Parents, Votes]:
    if len(graph.nodes) == 1:
        return {}, Votes([HOME])
    layout = SiteLayout(graph)
    votes = Votes(layout.language_home)
    vote_addresses(layout, votes)
    vote_declared(graph, votes)
    listings = vote_menus(layout, votes)
    vote_folder_heads(layout, votes)
    vote_listings(layout, listings, votes)
    draft, cast = best_tree(votes.scores), votes.cast
    vote_narrower(layout, templates, draft, votes)
    if votes.cast > cast:
        draft, cast = best_tree(votes.scores), votes.cast
    _vote_siblings(layout, draft, votes)
    _vote_translations(layout, draft, votes)
    return best_tree(votes.scores) if votes.cast > cast else draft, votes


def _vote_siblings(layout: SiteLayout, draft: Parents, votes: Votes) -> None:
    """A page with little evidence joins those beside it in a list, a folder or a next-and-previous chain."""
    graph = layout.graph
    folders: dict[str, list[int]] = {}
    for number, node in enumerate(graph.nodes):
        if folder := node.key.path.rpartition("/")[0].rstrip("0123456789/"):
            folders.setdefault(folder, []).append(number)
    sure = {child: parent for child, parent in draft.items() if votes.score(parent, child) >= SURE}
    if len(sure) == len(draft):
        return
    for family in (*folders.values(), *layout.siblings, *_chains(layout.steps)):
        unsure = [member for member in family if member not in sure]
        placed = Counter([sure[member] for member in family if member in sure]) if unsure else None
        if placed:
            parent, count = placed.most_common(1)[0]
            for member in unsure:
                votes.add(parent, member, ParentEvidence.SIBLINGS, count / (placed.total() + 1))


def _chains(steps: list[tuple[int, int]]) -> list[list[int]]:
    neighbours: dict[int, list[int]] = {}
    for one, other in steps:
        neighbours.setdefault(one, []).append(other)
        neighbours.setdefault(other, []).append(one)
    chains, seen = [], set()
    for start in neighbours:
        if start not in seen:
            seen.add(start)
            chain = [start]
            for number in chain:
                fresh = [other for other in dict.fromkeys(neighbours[number]) if other not in seen]
                seen.update(fresh)
                chain.extend(fresh)
            chains.append(chain)
    return chains


def _vote_translations(layout: SiteLayout, draft: Parents, votes: Votes) -> None:
    """A page's translation stands under the translation of its parent."""
    graph = layout.graph
    for child, parent in draft.items():
        page, above = graph.nodes[child].page, graph.nodes[parent].page
        if page and above and parent != layout.language_home[child] and votes.score(parent, child) >= SURE:
            for language, url in page.alternates.items():
                if language in above.alternates and (version := graph.find(url)) != child:
                    votes.add(graph.find(above.alternates[language]), version, ParentEvidence.TRANSLATION)
