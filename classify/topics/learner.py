"""Active learning of a topic: fit it to its labels, choose the sites to label next, and estimate how good it is.

The model is a Bayesian logistic regression whose prior is each site's similarity to the description, so it answers
with no labels at all. The constants were chosen with benchmarks/topic_quality.py, on its development topics.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from classify.arrays import Array
from classify.lexicon import Lexicon
from classify.profiles import unpack_profiles
from classify.topics.features import TermSpace
from classify.topics.model import TopicModel, TopicWeights, chances_of

# The prior log-odds of a site unlike the description, and what being as like it as the best ten sites adds.
PRIOR_BIAS, PRIOR_SLOPE = -3.0, 3.0
LONE_SLOPE = 5.0  # Until a site is labelled yes, the description alone says what the topic is.
# The prior variances of the features' weights, the bias and that slope.
WEIGHT_VARIANCE, BIAS_VARIANCE, SLOPE_VARIANCE = 100.0, 4.0, 2.0
FIRST_ROUND_DEPTH = 6  # The first round is spread over this many times its size of the best matches.
DIVERSITY = 1.5  # The log-odds by which a site counts as less doubtful when its twin is already in the round.
ROUND = 10  # Labels.
FEWEST_TO_JUDGE = 3 * ROUND  # With fewer labels, its guess of its own F1 is often far off.
STABLE_CHANGE = 0.04


@dataclass(frozen=True)
class Pool:
    """The profiles that a topic is learnt among: a random sample of the sites, and others that may be in the topic."""

    sample: Sequence[bytes]
    candidates: Sequence[bytes] = ()
    sample_weight: float = 1.0  # The sites that each of the sample stands for. A candidate stands for itself.


@dataclass(frozen=True)
class TopicProgress:
    """How far a topic has come. The figures are the model's own guesses, which only an audit can confirm."""

    yes: int  # Labels.
    no: int
    sites: int  # Unlabelled sites that it takes to be in the topic.
    f1: float | None  # None until there are enough labels, of both kinds.
    change: float | None  # The share of the topic's sites that each of the last two rounds of labels changed, at most.

    @property
    def is_stable(self) -> bool:
        return self.change is not None and self.change <= STABLE_CHANGE


class TopicLearner:
    def __init__(self, description: bytes, labelled: Sequence[tuple[bytes, bool]], pool: Pool, lexicon: Lexicon):
        """`labelled` has each labelled site's profile and answer, the oldest first. The pool has none of them."""
        self._pool_size = size = len(pool.sample) + len(pool.candidates)
        self._site_weights = np.repeat([pool.sample_weight, 1], [len(pool.sample), len(pool.candidates)])
        self._answers = np.array([answer for _, answer in labelled], float)
        self._description = unpack_profiles([description]).lemmas
        profiles = unpack_profiles([*pool.sample, *pool.candidates, *(packed for packed, _ in labelled), description])
        is_whole = pool.sample_weight == 1
        self._space = TermSpace.fit(profiles, slice(len(profiles) - 1 if is_whole else len(pool.sample)), lexicon)
        features = self._space.features(profiles, lexicon)
        self._pool, self._labelled, self._query = features[:size], features[size:-1], features[-1:]
        likeness = features[:-1].similarity(self._query)[:, 0]
        best = np.sort(likeness)[-min(10, 1 + len(likeness) // 20) :]
        self._scale = max(float(best.mean()) if len(best) else 0, 0.1)
        self._likeness = likeness[size:] / self._scale
        self._kernel = (
            WEIGHT_VARIANCE * self._labelled.similarity(self._labelled).astype(float)
            + BIAS_VARIANCE
            + SLOPE_VARIANCE * np.outer(self._likeness, self._likeness)
        )
        self._weights = self._fit(len(labelled))
        self.scores = self._weights.scores(self._pool)

    def _fit(self, labels: int) -> TopicWeights:
        """Fit the first so many labels."""
        likeness, labelled = self._likeness[:labels], self._labelled[:labels]
        prior_slope = PRIOR_SLOPE if self._answers[:labels].any() else LONE_SLOPE
        prior = PRIOR_BIAS + prior_slope * likeness
        dual = _kernel_logistic_regression(self._kernel[:labels, :labels], self._answers[:labels], prior)
        slope = (prior_slope + SLOPE_VARIANCE * dual @ likeness) / self._scale
        words = WEIGHT_VARIANCE * dual @ labelled.words + slope * self._query.words.toarray()[0]
        dense = WEIGHT_VARIANCE * dual @ labelled.dense + slope * self._query.dense[0]
        return TopicWeights(words.astype(np.float32), dense.astype(np.float32), PRIOR_BIAS + BIAS_VARIANCE * dual.sum())

    def model(self, spellings: Mapping[int, str]) -> TopicModel:
        return TopicModel(self._space, self._weights, self._description, spellings)

    def choose(self, size: int) -> list[int]:
        """The places in the pool of the sites whose labels would teach most: doubtful ones, unlike each other."""
        if not (size := min(size, self._pool_size)):
            return []
        if not self._answers.any():  # Until there is one example, look among the best matches.
            depth = min(FIRST_ROUND_DEPTH * size, self._pool_size - size + 1)
            ranks = np.geomspace(1, depth, size).round().astype(int) + np.arange(size) - 1
            return list(np.argsort(-self.scores, kind="stable")[ranks].tolist())
        doubtful = np.argsort(np.abs(self.scores), kind="stable")[: max(150, 3 * size)]
        similarity = self._pool[doubtful].similarity(self._pool[doubtful])
        doubt, overlap, chosen = -np.abs(self.scores[doubtful]), np.zeros(len(doubtful)), []
        for _ in range(size):
            best = int(np.argmax(doubt - DIVERSITY * overlap))
            chosen.append(int(doubtful[best]))
            doubt[best], overlap = -np.inf, np.maximum(overlap, similarity[best])
        return chosen

    def progress(self) -> TopicProgress:
        labels, yes = len(self._answers), int(self._answers.sum())
        found, weights = self.scores > 0, self._site_weights
        f1 = change = None
        if 0 < yes < labels and labels >= FEWEST_TO_JUDGE:
            chances = chances_of(self.scores)
            f1 = 2 * (yes + weights @ (chances * found)) / (2 * yes + weights @ found + weights @ chances)
            rounds = [found, *(self._fit(labels - back).scores(self._pool) > 0 for back in (ROUND, 2 * ROUND))]
            change = max(float(weights @ (new != old) / (yes + weights @ (new | old))) for new, old in pairwise(rounds))
        return TopicProgress(yes, labels - yes, round(weights @ found), f1 and float(f1), change)


def telling_lemmas(examples: Sequence[bytes], sample: Sequence[bytes]) -> list[int]:
    """The lemmas of some sites, first those that most of them use and a random sample does not."""
    profiles = unpack_profiles([*examples, *sample])
    parts = np.split(profiles.columns, [profiles.starts[len(examples)]])
    inside, outside = (np.bincount(part, minlength=len(profiles.lemmas)) for part in parts)
    lift = inside / max(len(examples), 1) / ((outside + 1) / (len(sample) + 1))
    scores = np.where(inside > 1, inside * np.log(np.maximum(lift, 1)), 0)
    return list(profiles.lemmas[np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]].tolist())


def _kernel_logistic_regression(kernel: Array, answers: Array, prior: Array) -> Array:
    """The dual weights of the most probable fit, by Newton's method with bounded steps."""
    scores = dual = np.zeros(len(answers))
    for _ in range(25 if len(answers) else 0):
        chances = expit(scores)
        curvature = np.maximum(chances * (1 - chances), 1e-6)
        dual = cho_solve(cho_factor(kernel + np.diag(1 / curvature)), scores - prior + (answers - chances) / curvature)
        step = prior + kernel @ dual - scores
        if (longest := np.abs(step).max()) < 0.02:
            break
        scores = scores + step * min(1, 2 / longest)
    return dual
