"""From a Site to its category and sector, with both classifiers' verdicts."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import msgspec
import numpy as np

from classify import combining
from classify.answers import Evidence
from classify.arrays import Array
from classify.combining import Signals, chance, likeliest
from classify.dictionary import Dictionaries
from classify.features import Features
from classify.model import CATEGORY_MODEL, SECTOR_MODEL, Model, load_model
from classify.reading import Reader
from classify.taxonomy import AGRIFOOD, NACE, NON_AGRIFOOD
from classify.text import SiteText
from classify.wordtable import Scores
from crawler.core.errors import InputError
from crawler.core.site import Site
from crawler.core.status import Reason

Caveat = Literal["little-text", "unreadable-language"]
LITTLE_TEXT_WORDS = 15
# No labelled sites of these kinds were at hand to calibrate on, so their confidence is simply capped.
CEILINGS: dict[Caveat | None, float] = {None: 0.995, "little-text": 0.5, "unreadable-language": 0.3}
EVIDENCE_WORDS = 6
SECONDARY_SHARE = 0.5  # Of the first category's dictionary score.


@dataclass(frozen=True)
class Classification:
    category: str
    secondary: str | None
    sector: str
    confidence: float
    agreement: bool
    verdicts: dict[str, dict[str, Any]]  # "dictionary" and "svm": category, confidence, evidence.
    caveat: Caveat | None
    agrifood_score: float
    taxonomies: dict[str, dict[str, Any]]  # For each further taxonomy: category, evidence.


class SiteClassifier:
    def __init__(self, model: Model, sectors: Model, reader: Reader, dictionaries: Dictionaries) -> None:
        self.model, self._sectors, self.reader, self.dictionaries = model, sectors, reader, dictionaries
        self.model_version = hashlib.sha256(f"{model.version} {sectors.version}".encode()).hexdigest()[:8]
        self.dictionaries_version = dictionaries.version
        self.version = f"{self.model_version}-{self.dictionaries_version}"

    @classmethod
    def load(cls, model: Path | None = None, dictionaries: Path | None = None) -> Self:
        """By default, the shipped model and dictionaries. An own dictionaries folder adds to those."""
        reader = Reader(dictionaries)
        trained, sectors = load_model(model or CATEGORY_MODEL), load_model(SECTOR_MODEL, ("sector",))
        known = Dictionaries(reader.lemmatisers, dictionaries)
        if missing := set(trained.stages["category"].classes) - known.taxonomies[AGRIFOOD].categories.keys():
            raise InputError(f"{model}: needs the dictionaries that define the category {min(missing)!r}")
        classifier = cls(trained, sectors, reader, known)
        try:  # Parts that do not fit together should stop a night at its start, not at every site.
            classifier.classify(Site("example.it", Reason.READ))
            classifier.guess_from_words("example.it", ())
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{model}: not a model that `tld-census train` made") from error
        return classifier

    def classify(self, site: Site) -> Classification:
        text = self.reader.read(site)
        scores = self.dictionaries.score(text)
        features = Features(self.model.space, text, scores)
        signals = signals_of(self.model, features, scores[AGRIFOOD])
        fitted = self.model.coefficients
        caveat = _caveat(text)

        by_words = signals.scores.winner or NON_AGRIFOOD
        words_confidence = chance(fitted["dictionary"], combining.dictionary_sureness(signals.scores))
        svm = combining.svm_probabilities(fitted, signals)
        by_svm = likeliest(svm)
        final = combining.final_probabilities(fitted, signals)
        category, agrifood_score = likeliest(final), 1 - final[NON_AGRIFOOD]
        confidence = final[category]
        if by_words not in final:  # An analyst's new category, which the SVM has not learnt and cannot judge.
            category, confidence, agrifood_score = by_words, words_confidence, max(agrifood_score, words_confidence)

        def verdict(answer: str, sure: float, evidence: list[Evidence]) -> dict[str, Any]:
            return {"category": answer, "confidence": _capped(sure, caveat), "evidence": msgspec.to_builtins(evidence)}

        return Classification(
            category=category,
            secondary=_secondary(category, signals.scores),
            sector=self._sector(text, scores, category),
            confidence=_capped(confidence, caveat),
            agreement=by_words == by_svm,
            verdicts={
                "dictionary": verdict(by_words, words_confidence, signals.scores.evidence(text, EVIDENCE_WORDS)),
                "svm": verdict(by_svm, svm[by_svm], self._svm_evidence(features, by_svm)),
            },
            caveat=caveat,
            agrifood_score=round(agrifood_score, 4),
            taxonomies={
                name: {
                    "category": found.winner or self.dictionaries.taxonomies[name].default,
                    "evidence": msgspec.to_builtins(found.evidence(text, EVIDENCE_WORDS)),
                }
                for name, found in scores.items()
                if name not in (AGRIFOOD, NACE)
            },
        )

    def guess_from_words(self, domain: str, words: Iterable[str]) -> tuple[str, float]:
        """A category and its confidence, from a name and the words of its URLs alone."""
        signals = self.signals_from_words(domain, words)
        probabilities = combining.guess_probabilities(self.model.coefficients, signals)
        category = likeliest(probabilities)
        return category, _capped(probabilities[category], None)

    def signals_from_words(self, domain: str, words: Iterable[str]) -> Signals:
        text = self.reader.read_words(domain, words)
        scores = self.dictionaries.score(text)
        return signals_of(self.model, Features(self.model.space, text, scores), scores[AGRIFOOD])

    def _svm_evidence(self, features: Features, category: str) -> list[Evidence]:
        if category == NON_AGRIFOOD:
            return self.model.stages["agrifood"].evidence(features, 0, -1, EVIDENCE_WORDS)
        stage = self.model.stages["category"]
        return stage.evidence(features, stage.classes.index(category), 1, EVIDENCE_WORDS)

    def _sector(self, text: SiteText, scores: dict[str, Scores], category: str) -> str:
        stage, fitted = self._sectors.stages["sector"], self._sectors.coefficients
        margins = stage.margins(Features(self._sectors.space, text, scores))
        odds: Array = combining.shares(fitted["sector"], combining.listed_choice(stage.classes, margins, scores[NACE]))
        if prior := fitted.get(f"given {category}"):
            odds = odds * prior
        elif (usual := self.dictionaries.taxonomies[AGRIFOOD].categories[category].sector) in stage.classes:
            return str(usual)
        return stage.classes[int(np.argmax(odds))]


def signals_of(model: Model, features: Features, scores: Scores) -> Signals:
    stage = model.stages["category"]
    agrifood_margin = float(model.stages["agrifood"].margins(features)[0])
    return Signals(stage.classes, agrifood_margin, stage.margins(features), scores, features.text.length)


def _caveat(text: SiteText) -> Caveat | None:
    if text.unreadable:
        return "unreadable-language"
    return "little-text" if text.words_read < LITTLE_TEXT_WORDS else None


def _capped(confidence: float, caveat: Caveat | None) -> float:
    return round(min(confidence, CEILINGS[caveat]), 3)


def _secondary(category: str, scores: Scores) -> str | None:
    """Another category that passes the dictionaries' rule, with a score near that of the first."""
    if category not in scores.categories:
        return None
    first = scores.categories.index(category)
    rivals = np.where(scores.passes, scores.net, 0)
    rivals[first] = 0
    second = int(np.argmax(rivals))
    return scores.categories[second] if rivals[second] > max(0, SECONDARY_SHARE * scores.net[first]) else None
