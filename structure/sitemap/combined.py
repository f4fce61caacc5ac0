"""The default method: score each candidate parent from all the evidence, then take the best tree."""

from dataclasses import dataclass

import numpy as np

from structure.sitemap.declared import add_declared
from structure.sitemap.draft import add_draft
from structure.sitemap.evidence import ParentEvidence
from structure.sitemap.features import Candidates, Table
from structure.sitemap.folders import add_folder_heads, add_folders, add_names, add_roles
from structure.sitemap.layout import SiteLayout
from structure.sitemap.listings import add_listings
from structure.sitemap.menus import add_menus
from structure.sitemap.model import ParentModel, shipped_model
from structure.sitemap.tree import Parents, best_tree


@dataclass(frozen=True)
class Sitemap:
    parents: Parents
    confidence: dict[int, float]  # By child: the chance that its parent is the one that the owner would name.
    scores: list[dict[int, float]]  # By child, then by candidate parent.
    evidence: ParentEvidence
    table: Table  # The features of each of the evidence's rows.


def combined_sitemap(layout: SiteLayout, templates: list[list[int]], model: ParentModel | None = None) -> Sitemap:
    if len(layout.graph.nodes) == 1:
        return Sitemap({}, {}, [{}], ParentEvidence(layout.language_home), np.empty((0, 0)))
    model = model or shipped_model()
    candidates = find_candidates(layout, templates)
    add_draft(candidates, model.draft.scores(candidates.table))
    final, rows = model.final.scores(candidates.table), candidates.evidence.rows
    score = final.tolist()
    scores = [{parent: score[row] for parent, row in options.items()} for options in rows]
    parents = best_tree(scores)
    candidates.add_log_odds(final)
    chance = [*model.confidences(candidates.table).tolist(), 0.0]
    # A page that was moved up to the deepest level may stand under no candidate, and then gets the 0.
    confidence = {child: chance[rows[child].get(parent, -1)] for child, parent in parents.items()}
    return Sitemap(parents, confidence, scores, candidates.evidence, candidates.table)


def find_candidates(layout: SiteLayout, templates: list[list[int]]) -> Candidates:
    """Gather all the evidence. The site must have more than one page."""
    evidence = ParentEvidence(layout.language_home)
    add_folders(layout, evidence)
    add_names(layout, evidence)
    add_roles(layout, evidence)
    add_declared(layout.graph, evidence)
    listings = add_menus(layout, evidence)
    add_folder_heads(layout, evidence)
    add_listings(layout, listings, evidence)
    return Candidates(layout, evidence, templates)
