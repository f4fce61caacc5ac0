"""Features from a first scoring, the draft: where it puts a page's peers, and the pages around each candidate."""

import numpy as np

from structure.sitemap.features import AT, Candidates, Table

MIN_SIBLINGS = 0.25  # The share of a page's peers under one parent that makes it a candidate for the page.
MAX_STEPS_UP = 3


def add_draft(candidates: Candidates, scores: Table) -> None:
    """Add the draft's evidence, which may bring new candidates, and these features:

    - `draft.narrower`: the chance of the page's other candidates that the draft puts above this one.
    - `draft.cycle`: the chance that the candidate itself stands under the page.
    - `draft.kept`: the share of the other pages listed by the candidate that the draft puts under it.
    - `draft.unsure`: the chance that the draft's parent for the page is wrong.
    """
    layout, count = candidates.layout, len(candidates.layout.graph.nodes)
    chances = candidates.probabilities(scores)
    order = np.argsort(chances, kind="stable")  # Of several values assigned to one page, the last holds.
    draft, sure = np.zeros(count, np.intp), np.zeros(count)
    draft[candidates.children[order]], sure[candidates.children[order]] = candidates.parents[order], chances[order]
    best: list[int] = draft.tolist()
    certainty: list[float] = sure.tolist()

    list_of = [layout.list_of.get(number, -1) for number in range(count)]
    _add_siblings(candidates, "siblings.folder", candidates.folder_of, best, certainty)
    _add_siblings(candidates, "siblings.list", list_of, best, certainty)
    _add_siblings(candidates, "siblings.template", candidates.template_of, best, certainty)
    _add_translations(candidates, best, certainty)
    candidates.fill()

    parents, children, table = candidates.parents, candidates.children, candidates.table
    chances = np.concatenate([chances, np.zeros(len(parents) - len(chances))])
    inner, lists = table[:, AT["inner"]], table[:, AT["listing"]]
    kept = lists * chances
    others_kept = (np.bincount(parents, kept)[parents] - kept) / np.maximum(np.bincount(parents, lists)[parents], 1)
    table[:, AT["draft.narrower"]] = _narrower(candidates, best, chances.tolist())
    table[:, AT["draft.cycle"]] = inner * (draft[parents] == children) * sure[parents]
    table[:, AT["draft.kept"]] = inner * lists * others_kept
    table[:, AT["draft.unsure"]] = 1 - sure[children]


def _narrower(candidates: Candidates, best: list[int], chances: list[float]) -> list[float]:
    narrower, homes = [0.0] * len(chances), candidates.layout.language_home
    for rows in candidates.evidence.rows:
        if len(rows) > 2:
            for parent, row in rows.items():
                above = best[parent]
                for _ in range(MAX_STEPS_UP):
                    if above == homes[above]:
                        break
                    if above in rows:
                        narrower[row] = min(1.0, narrower[row] + chances[rows[above]])
                    above = best[above]
    return narrower


def _add_siblings(
    candidates: Candidates, name: str, group_of: list[int], best: list[int], certainty: list[float]
) -> None:
    """For each page, the share of its group that the draft puts under a parent, without the page itself."""
    groups: dict[int, list[int]] = {}
    for number in range(1, len(group_of)):
        if group_of[number] >= 0:
            groups.setdefault(group_of[number], []).append(number)
    for members in groups.values():
        if len(members) < 2:
            continue
        totals: dict[int, float] = {}
        for member in members:
            totals[best[member]] = totals.get(best[member], 0.0) + certainty[member]
        for parent, total in totals.items():
            if total >= MIN_SIBLINGS * len(members):
                for member in members:
                    others = total - certainty[member] if best[member] == parent else total
                    if others > 0.01:
                        candidates.evidence.add(parent, member, name, others / len(members))


def _add_translations(candidates: Candidates, best: list[int], certainty: list[float]) -> None:
    """A page's translation may stand under the translation of its parent."""
    graph, homes = candidates.layout.graph, candidates.layout.language_home
    for child, node in enumerate(graph.read):
        above = graph.nodes[best[child]].page
        if node.page and above and best[child] != homes[child]:
            for language, url in node.page.alternates.items():
                if language in above.alternates and (version := graph.find(url)) != child:
                    parent = graph.find(above.alternates[language])
                    candidates.evidence.add(parent, version, "translation", certainty[child])
