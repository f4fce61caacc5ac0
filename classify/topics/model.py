"""A learnt topic: a linear model that answers for profiles, with evidence."""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from classify.answers import Answer, Evidence, Verdict
from classify.arrays import Array
from classify.lexicon import Lexicon
from classify.profiles import Profiles
from classify.topics import NO, YES
from classify.topics.features import VECTOR, WORDS, TermSpace, TopicFeatures, lemma_vectors

EVIDENCE_WORDS = 6
MAX_CONFIDENCE = 0.995
# The labels are of doubtful sites, so the fit is too unsure of all the others. This factor gave the best log loss.
CALIBRATION = 2.0


def chances_of(scores: Array) -> Array:
    """Each site's calibrated probability of being in the topic."""
    return np.asarray(expit(CALIBRATION * scores))


@dataclass(frozen=True)
class TopicWeights:
    words: Array
    dense: Array
    bias: float

    def scores(self, features: TopicFeatures) -> Array:
        """Above zero, a site is in the topic."""
        return np.asarray(features.words @ self.words + features.dense @ self.dense + self.bias)


@dataclass(frozen=True)
class TopicModel:
    space: TermSpace
    weights: TopicWeights
    description: Array  # The numbers of the description's lemmas, which serve as the topic's word list.
    spellings: Mapping[int, str]  # Of the lemmas outside the base lexicon that the labelled sites use.

    def answers(self, profiles: Profiles, lexicon: Lexicon) -> Iterator[Answer]:
        """The learnt model decides. The word list's verdict is yes where half the description's words occur."""
        chances = chances_of(self.weights.scores(self.space.features(profiles, lexicon))).tolist()
        spelt = [spelling(lemma, lexicon, self.spellings) for lemma in profiles.lemmas.tolist()]
        parts = self._contributions(profiles, lexicon) * np.array(list(map(bool, spelt)))[profiles.columns]
        described = np.isin(profiles.lemmas, self.description)[profiles.columns]
        for chance, start, end in zip(chances, profiles.starts[:-1], profiles.starts[1:], strict=True):
            category, confidence = YES if chance > 0.5 else NO, round(min(max(chance, 1 - chance), MAX_CONFIDENCE), 3)
            towards, columns = parts[start:end] * (1 if category == YES else -1), profiles.columns[start:end]
            best = towards.argsort()[: -EVIDENCE_WORDS - 1 : -1]
            learnt = [
                Evidence(spelt[column], round(part, 2), None)
                for column, part in zip(columns[best].tolist(), towards[best].tolist(), strict=True)
                if part >= 0.01
            ]
            found = columns[described[start:end]].tolist()
            listed = YES if 2 * len(found) >= len(self.description) else NO
            yield Answer(
                category=category,
                confidence=confidence,
                dictionary=Verdict(
                    listed,
                    confidence if listed == category else round(1 - confidence, 3),
                    [Evidence(spelt[column], 1.0, None) for column in found[:EVIDENCE_WORDS]],
                ),
                svm=Verdict(category, confidence, learnt),
            )

    def _contributions(self, profiles: Profiles, lexicon: Lexicon) -> Array:
        """Roughly what each entry adds to its site's score, as a word and through its vector."""
        columns, vectors = self.space.columns(profiles.lemmas), lemma_vectors(profiles.lemmas, lexicon)
        directions = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        as_word = np.append(self.weights.words[: len(self.space.terms)], 0)[columns]
        per_lemma = WORDS * as_word + VECTOR / 2 * directions @ self.weights.dense[: vectors.shape[1]]
        values = profiles.weights * self.space.idf[columns][profiles.columns]
        rows = np.arange(len(profiles)).repeat(np.diff(profiles.starts))
        return np.asarray(per_lemma[profiles.columns] * values / np.sqrt(np.bincount(rows, values**2))[rows])

    def to_bytes(self) -> bytes:
        space, weights = self.space, self.weights
        np.savez_compressed(
            file := io.BytesIO(),
            terms=space.terms,
            idf=space.idf,
            components=space.components.astype(np.float16),
            means=space.means,
            words=weights.words,
            dense=weights.dense,
            bias=weights.bias,
            description=self.description,
            spellings=np.frombuffer(json.dumps(list(self.spellings.items())).encode(), np.uint8),
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        with np.load(io.BytesIO(packed), allow_pickle=False) as saved:
            space = TermSpace(saved["terms"], saved["idf"], saved["components"].astype(np.float32), saved["means"])
            weights = TopicWeights(saved["words"], saved["dense"], float(saved["bias"]))
            return cls(space, weights, saved["description"], dict(json.loads(saved["spellings"].tobytes())))


def spelling(lemma: int, lexicon: Lexicon, spellings: Mapping[int, str]) -> str:
    """A lemma as a word, or "" where it is not known."""
    return lexicon.words[lemma] if lemma < len(lexicon.words) else spellings.get(lemma, "")
