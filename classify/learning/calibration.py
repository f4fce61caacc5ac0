"""Fits the coefficients of classify.combining, on answers for sites that the SVM had not seen."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from classify import combining
from classify.arrays import Array
from classify.combining import Coefficients, Signals
from classify.learning.examples import Example, Origin
from classify.taxonomy import NON_AGRIFOOD

MAX_SITE_WEIGHT = 12.0
PRIOR_WEIGHT = 2.0
# The corpus is half agrifood, and a TLD is not.
WRITTEN_AGRIFOOD_SHARE = 0.25


def weights_of(examples: Sequence[Example]) -> Array:
    """Real sites together count as much as all the written ones, unless they are very few."""
    origins = np.array([example.origin for example in examples])
    agrifood = np.array([example.category != NON_AGRIFOOD for example in examples])
    written = origins == Origin.WRITTEN
    per_site = np.clip(written.sum() / max((origins == Origin.SITE).sum(), 1), 1, MAX_SITE_WEIGHT)
    weights = np.where(origins == Origin.SITE, per_site, per_site / 3)
    for side, share in ((agrifood, WRITTEN_AGRIFOOD_SHARE), (~agrifood, 1 - WRITTEN_AGRIFOOD_SHARE)):
        weights[written & side] = share * written.sum() / max((written & side).sum(), 1)
    return np.asarray(weights / weights.mean())


def site_weights(examples: Sequence[Example]) -> Array:
    """A site's shortened version is no second site, and counts for less."""
    return np.array([it.weight * (1.0 if it.origin is Origin.SITE else 1 / 3) for it in examples])


def fit_chance(inputs: Sequence[list[float]], outcomes: Sequence[bool], weights: Array) -> list[float]:
    # One imagined case of each outcome keeps the fit finite where every answer was right.
    average = np.mean(inputs, axis=0)
    fitted = LogisticRegression(C=1.0, max_iter=1000)
    fitted.fit([*inputs, average, average], [*outcomes, True, False], sample_weight=[*weights, 0.5, 0.5])
    return _rounded([*fitted.intercept_, *fitted.coef_[0]])


def fit_shares(inputs: Sequence[Array], chosen: Sequence[int], weights: Array) -> list[float]:
    table = np.array(inputs)
    right = table[np.arange(len(table)), chosen]

    def loss(coefficients: Array) -> float:
        return float(
            weights @ (logsumexp(table @ coefficients, axis=1) - right @ coefficients) + coefficients @ coefficients / 2
        )

    return _rounded(minimize(loss, np.ones(table.shape[2]), method="L-BFGS-B").x)


def refit_shares(
    inputs: Sequence[Array], accepted: Sequence[list[bool]], weights: Array, prior: list[float]
) -> list[float]:
    """A conditional logit in which any accepted choice is right. With few cases it stays near the `prior`."""
    if not inputs:
        return prior
    table, right = np.array(inputs), np.array(accepted)

    def loss(coefficients: Array) -> tuple[float, Array]:
        odds = table @ coefficients
        of_right, change = np.where(right, odds, -np.inf), coefficients - prior
        value = weights @ (logsumexp(odds, axis=1) - logsumexp(of_right, axis=1)) + PRIOR_WEIGHT * change @ change / 2
        errors = (softmax(odds, axis=1) - softmax(of_right, axis=1)) * weights[:, None]
        return float(value), np.einsum("sc,sci->i", errors, table) + PRIOR_WEIGHT * change

    # Or a few wrong labels could make the evidence for a class count against it.
    same_sign = [(0 if value > 0 else None, 0 if value < 0 else None) for value in prior]
    return _rounded(minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=same_sign).x)


def fit_two_stages(
    examples: Sequence[Example],
    signals: Sequence[Signals],
    weights: Array,
    first_stage: Callable[[Signals], list[float]],
    choice: Callable[[Signals], Array],
) -> tuple[list[float], list[float]]:
    agrifood = [example.category != NON_AGRIFOOD for example in examples]
    rows = [row for row, inside in enumerate(agrifood) if inside]
    chosen = [signals[row].classes.index(examples[row].category) for row in rows]
    return (
        fit_chance([first_stage(site) for site in signals], agrifood, weights),
        fit_shares([choice(signals[row]) for row in rows], chosen, weights[rows]),
    )


def calibrate(examples: Sequence[Example], signals: Sequence[Signals]) -> Coefficients:
    weights = weights_of(examples)
    fitted: Coefficients = {}
    fitted["svm_gate"], fitted["svm_choice"] = fit_two_stages(
        examples, signals, weights, combining.svm_first_stage, combining.svm_choice
    )
    fitted["final_gate"], fitted["final_choice"] = fit_two_stages(
        examples, signals, weights, combining.final_first_stage, combining.final_choice
    )
    words_right = [
        example.accepts(site.scores.winner or NON_AGRIFOOD) for example, site in zip(examples, signals, strict=True)
    ]
    fitted["dictionary"] = fit_chance(
        [combining.dictionary_sureness(site.scores) for site in signals], words_right, weights
    )
    return fitted


def _rounded(values: Sequence[float]) -> list[float]:
    return [round(float(value), 4) for value in values]
