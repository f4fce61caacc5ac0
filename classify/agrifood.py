"""The default taxonomy's classifiers. Its SVM has the paper's two stages: agrifood or not, then which category."""

import numpy as np

from classify import combining
from classify.answers import Evidence, Verdict
from classify.combining import Signals, chance, likeliest
from classify.features import Features
from classify.model import STAGE, Model
from classify.predictor import EVIDENCE_WORDS, UNLEARNT_MIN_PROBABILITY, Opinion, Reading
from classify.taxonomy import AGRIFOOD, NON_AGRIFOOD, Taxonomy
from classify.text import SiteText
from classify.wordtable import Scores


class AgrifoodPredictor:
    def __init__(self, taxonomy: Taxonomy, model: Model) -> None:
        self.classes, self.model = taxonomy.classes, model

    def opinion(self, reading: Reading) -> Opinion:
        fitted, scores = self.model.coefficients, reading.scores[AGRIFOOD]
        features = Features(self.model.space, reading.text, reading.scores)
        signals = self._signals(features, scores)
        by_words = scores.winner or NON_AGRIFOOD
        sure = chance(fitted["dictionary"], combining.dictionary_sureness(scores))
        svm = combining.svm_probabilities(fitted, signals)
        by_svm = likeliest(svm)
        final = combining.final_probabilities(fitted, signals)
        if by_words not in final:  # An analyst's new category, which the SVM has not learnt and cannot judge.
            backing = max(sure, UNLEARNT_MIN_PROBABILITY)
            final = {name: probability * (1 - backing) for name, probability in final.items()} | {by_words: backing}
        return Opinion(
            np.array([final.get(name, 0.0) for name in self.classes]),
            Verdict(by_words, sure, scores.evidence(reading.text, EVIDENCE_WORDS)),
            Verdict(by_svm, svm[by_svm], self._evidence(features, by_svm)),
        )

    def signals(self, text: SiteText, scores: dict[str, Scores]) -> Signals:
        return self._signals(Features(self.model.space, text, scores), scores[AGRIFOOD])

    def _signals(self, features: Features, scores: Scores) -> Signals:
        stage = self.model.stages[STAGE]
        agrifood_margin = float(self.model.stages[AGRIFOOD].margins(features)[0])
        return Signals(stage.classes, agrifood_margin, stage.margins(features), scores, features.text.length)

    def _evidence(self, features: Features, category: str) -> list[Evidence]:
        if category == NON_AGRIFOOD:
            return self.model.stages[AGRIFOOD].evidence(features, 0, -1, EVIDENCE_WORDS)
        stage = self.model.stages[STAGE]
        return stage.evidence(features, stage.classes.index(category), 1, EVIDENCE_WORDS)
