"""Both classifiers of one taxonomy, and the probabilities that they give together."""

from dataclasses import dataclass

import numpy as np

from classify import combining
from classify.answers import Verdict
from classify.arrays import Array
from classify.combining import Coefficients, chance, shares
from classify.features import Features
from classify.model import STAGE, Model
from classify.taxonomy import NACE, Taxonomy
from classify.text import SiteText
from classify.traits import TRAITS, SiteTraits
from classify.wordtable import Scores

VECTOR_STAGE = "vectors"
EVIDENCE_WORDS = 6
UNLEARNT_MARGIN = -1.0
UNLEARNT_MIN_PROBABILITY = 0.51  # So that a word list's choice wins where the SVM has not learnt the category.
# Each input of the final choice, with the coefficient that it has until labelled sites say otherwise.
INPUTS: dict[str, float] = {
    "margin": 4.0,
    "margin by size": 0.5,
    "list points": 1.0,
    "list share": 1.5,
    "sector's list points": 1.5,
    "vector score": 0.2,
    "frequency": 0.4,
    "is default": 0.0,
    "schema type": 2.0,
    "nearness": 4.0,
    **{str(trait): 1.0 for trait in TRAITS},
}
DEFAULT_COEFFICIENTS: Coefficients = {
    "final_choice": list(INPUTS.values()),
    "vector_choice": list((INPUTS | {"vector score": 1.0}).values()),
    "svm_choice": [5.0, 0.4],
    "dictionary": [0.0, -1.0, 1.5, 2.5, -1.0],
}


@dataclass(frozen=True)
class Reading:
    """All that is taken from a site, once for every taxonomy."""

    text: SiteText
    scores: dict[str, Scores]
    traits: SiteTraits


@dataclass(frozen=True)
class Opinion:
    """What one taxonomy's classifiers make of a site, before the taxonomies are brought into agreement."""

    probabilities: Array  # For each of the taxonomy's classes.
    dictionary: Verdict
    svm: Verdict | None


class Predictor:
    """Classifies in one taxonomy: by its word lists alone until it has a model."""

    def __init__(self, taxonomy: Taxonomy, model: Model | None) -> None:
        self.taxonomy, self.model, self.classes = taxonomy, model, taxonomy.classes
        if model and not model.neighbours:
            raise ValueError("a model without neighbours")
        self.coefficients = model.coefficients if model else DEFAULT_COEFFICIENTS
        learnt = model.stages[STAGE].classes if model else []
        self._learnt = np.array([self.classes.index(name) for name in learnt], np.intp)
        self._unlearnt = set(self.classes).difference(learnt)
        categories = [taxonomy.categories.get(name) for name in self.classes]
        self._sectors = [it.sector if it else None for it in categories]
        self._sector_columns: Array | None = None
        self._log_frequencies = np.log(taxonomy.frequencies)
        self._is_default = np.array([name == taxonomy.fallback for name in self.classes])
        self._traits = np.array([[bool(it and trait in it.traits) for it in categories] for trait in TRAITS])
        self._declaring: dict[str, list[int]] = {}
        for number, category in enumerate(categories):
            for name in category.schema_types if category else ():
                self._declaring.setdefault(name, []).append(number)

    def opinion(self, reading: Reading) -> Opinion:
        scores, category_of = reading.scores[self.taxonomy.id], self.taxonomy.category_of
        by_words = scores.winner or self.taxonomy.fallback
        sure = chance(self.coefficients["dictionary"], combining.dictionary_sureness(scores))
        if by_words is None:  # Some category must be right, so saying none is never right.
            sure = 0.0
        dictionary = Verdict(category_of(by_words), sure, scores.evidence(reading.text, EVIDENCE_WORDS))
        if self.model is None:
            return Opinion(self._backing(by_words, sure), dictionary, None)

        features, stages = Features(self.model.space, reading.text, reading.scores), self.model.stages
        margins = self.margins(features)
        # In a language that it never learnt, the few words that the SVM knows are names and coincidences.
        by_vectors = not self.model.knows(reading.text.language)
        if by_vectors:
            margins[[0, 2]] = 0
        by_svm = shares([0.0, 1.0] if by_vectors else self.coefficients["svm_choice"], margins[:2].T)
        best, stage = int(by_svm.argmax()), stages[VECTOR_STAGE if by_vectors else STAGE]
        svm = Verdict(
            category_of(stage.classes[best]), by_svm.item(best), stage.evidence(features, best, 1, EVIDENCE_WORDS)
        )
        if scores.winner in self._unlearnt:  # A category added since training, which the SVM cannot judge.
            return Opinion(self._backing(by_words, max(sure, UNLEARNT_MIN_PROBABILITY)), dictionary, svm)
        coefficients = self.coefficients["vector_choice" if by_vectors else "final_choice"]
        return Opinion(shares(coefficients, self.inputs(reading, margins)), dictionary, svm)

    def margins(self, features: Features) -> Array:
        """For the classes that the model learnt, three rows: the SVM's, the mean vector's and the words' nearness."""
        assert self.model and self.model.neighbours
        by_stage = [self.model.stages[name].margins(features) for name in (STAGE, VECTOR_STAGE)]
        return np.array((*by_stage, self.model.neighbours.scores(features, len(self._learnt))))

    def inputs(self, reading: Reading, margins: Array) -> Array:
        """A row for each class, and a column for each of INPUTS."""
        scores, sectors = reading.scores[self.taxonomy.id], reading.scores[NACE]
        table = np.zeros((len(INPUTS), len(self.classes)))
        table[0] = UNLEARNT_MARGIN
        table[5] = margins[1].min()
        table[0, self._learnt], table[5, self._learnt], table[9, self._learnt] = margins
        table[1] = table[0] * combining.size_of(reading.text.length)
        table[2:4, : len(scores.categories)] = combining.list_inputs(scores)
        if self._sector_columns is None:
            columns = {letter: column for column, letter in enumerate(sectors.categories)}
            self._sector_columns = np.array([columns.get(letter or "", -1) for letter in self._sectors])
        points = combining.list_inputs(sectors)[0]
        table[4] = np.append(points, points.mean())[self._sector_columns]
        table[6], table[7] = self._log_frequencies, self._is_default
        for name in self._declaring.keys() & reading.traits.types:
            table[8, self._declaring[name]] = 1
        table[10:] = self._traits * np.array(reading.traits.values)[:, None]
        return table.T

    def _backing(self, name: str | None, probability: float) -> Array:
        """Probabilities that give one class this much, and share the rest equally."""
        size = len(self.classes)
        if name is None or size == 1:
            return np.full(size, 1 / size)
        probabilities = np.full(size, (1 - probability) / (size - 1))
        probabilities[self.classes.index(name)] = probability
        return probabilities
