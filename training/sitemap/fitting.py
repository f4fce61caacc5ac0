"""Fit the scores of candidate edges by conditional logistic regression, and calibrate them on held-out sites."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack
from scipy.special import expit, log_expit

from structure.sitemap.combined import combined_sitemap
from structure.sitemap.draft import add_draft
from structure.sitemap.features import Candidates, Table
from structure.sitemap.model import FeatureProducts, ParentModel, ParentWeights, Scorer
from training.sitemap import terms
from training.sitemap.examples import Example, KnownSite

PENALTY = 0.01  # L2, against a loss in which each real site's pages weigh 1 in all.
PRIOR = 1.0  # The size of a weight on which the sites say nothing.
CONFIDENCE_PENALTY = 0.02
MADE_UP_WEIGHT = 0.3  # Made-up sites teach the evidence that the real ones lack.
NIGHT_WEIGHT = 0.5
FAMILY_DAMPING = 0.5  # Siblings are right or wrong together, so n of them weigh as n ** 0.5 pages.
CALIBRATION_FOLDS = 5


class _Visit(NamedTuple):
    example: Example
    candidates: Candidates
    weight: float


def fit_scores(sites: Sequence[KnownSite]) -> ParentWeights:
    """The weights of the two scores. The confidence is the plain softmax."""
    visits = [
        _Visit(example, example.candidates(), weight * (1.0 if site.is_real else MADE_UP_WEIGHT))
        for site in sites
        for example, weight in ((site.whole, 1.0), (site.night, NIGHT_WEIGHT))
    ]
    draft = _fit(visits, terms.DRAFT)
    scorer = Scorer(draft)
    for _, candidates, _ in visits:
        add_draft(candidates, scorer.scores(candidates.table))
    return ParentWeights(draft, _fit(visits, terms.FINAL), {"log-odds": 1.0})


def _fit(visits: list[_Visit], signs: dict[str, int]) -> dict[str, float]:
    """Maximise the likelihood of the true parents, under a softmax over each page's candidates."""
    products, declared = FeatureProducts(signs), Scorer({})
    tables, offsets, rights, groups, page_weights = [], [], [], [], list[float]()
    for example, candidates, weight in visits:
        right = np.array([*map(example.is_right, candidates.parents.tolist(), candidates.children.tolist())])
        children = np.unique(candidates.children[right])
        if len(children):
            rows = np.isin(candidates.children, children)
            tables.append(csr_array(products.of(candidates.table[rows])))
            offsets.append(declared.scores(candidates.table[rows]))
            rights.append(right[rows])
            groups.append(len(page_weights) + np.searchsorted(children, candidates.children[rows]))
            _, family, sizes = np.unique([example.truth[n] for n in children], return_inverse=True, return_counts=True)
            shares = sizes[family] ** -FAMILY_DAMPING
            page_weights.extend(weight * shares / shares.sum())
    table, of_page = vstack(tables).tocsr(), np.array(page_weights)
    offset, is_right, group = np.concatenate(offsets), np.concatenate(rights), np.concatenate(groups)

    def loss(weights: Table) -> tuple[float, Table]:
        odds = np.exp(table @ weights + offset)
        total, true = np.bincount(group, odds), np.bincount(group, odds * is_right)
        errors = odds * of_page[group] * (1 / total[group] - is_right / true[group])
        return of_page @ np.log(total / true), errors @ table

    return _minimise(loss, signs, PENALTY, PRIOR)


def _minimise(
    loss: Callable[[Table], tuple[float, Table]], signs: dict[str, int], penalty: float, prior: float
) -> dict[str, float]:
    """Each weight keeps its sign, and is drawn towards `prior` times that sign. `loss` gives its gradient too."""
    centre = prior * np.array([*signs.values()], float)

    def penalised(weights: Table) -> tuple[float, Table]:
        (value, gradient), distance = loss(weights), weights - centre
        return value + penalty * distance @ distance, gradient + 2 * penalty * distance

    bounds = [(0 if sign > 0 else -20, 0 if sign < 0 else 20) for sign in signs.values()]
    found = minimize(penalised, centre, jac=True, method="L-BFGS-B", bounds=bounds).x
    return {term: rounded for term, weight in zip(signs, found, strict=True) if (rounded := round(float(weight), 2))}


class Outcomes(NamedTuple):
    """The edges that a model chose on one visit: their features, and whether each was right."""

    table: Table
    right: list[bool]


def outcomes(example: Example, model: ParentModel) -> Outcomes:
    found = combined_sitemap(example.layout, example.templates, model)
    edges = [(parent, child) for child, parent in found.parents.items() if child in example.truth]
    edges = [(parent, child) for parent, child in edges if parent in found.scores[child]]
    rows = [found.evidence.rows[child][parent] for parent, child in edges]
    return Outcomes(found.table[rows], [example.is_right(*edge) for edge in edges])


def fit_confidence(held_out: Sequence[Outcomes]) -> dict[str, float]:
    """A logistic regression on whether an edge is right. Each visit weighs the same."""
    table = FeatureProducts(terms.CONFIDENCE).of(np.concatenate([visit.table for visit in held_out]))
    sides = np.array([1 if right else -1 for visit in held_out for right in visit.right])
    shares = np.array([1 / len(visit.right) for visit in held_out for _ in visit.right])

    def loss(weights: Table) -> tuple[float, Table]:
        margins = sides * (table @ weights)
        return -shares @ log_expit(margins), -(shares * sides * expit(-margins)) @ table

    return _minimise(loss, terms.CONFIDENCE, CONFIDENCE_PENALTY, 0.0)


def fit(sites: Sequence[KnownSite]) -> ParentWeights:
    """All the weights. The confidence is fitted to real sites, each scored by weights that never saw it."""
    real, held_out = [site for site in sites if site.is_real], list[Outcomes]()
    for fold in range(min(CALIBRATION_FOLDS, len(real))):
        tested = real[fold::CALIBRATION_FOLDS]
        model = ParentModel(fit_scores([site for site in sites if site not in tested]))
        held_out += [outcomes(example, model) for site in tested for example in (site.whole, site.night)]
    return replace(fit_scores(sites), confidence=fit_confidence(held_out))
