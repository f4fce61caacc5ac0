"""From a Site to its answer in every taxonomy, each with both classifiers' verdicts."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import msgspec
import numpy as np
from msgspec.structs import replace

from classify import combining
from classify.agrifood import AgrifoodPredictor
from classify.answers import Answer, Verdict
from classify.arrays import Array
from classify.dictionary import Dictionaries
from classify.linking import ClassMapping
from classify.model import STAGE, Model, load_models, shipped_models
from classify.predictor import Opinion, Predictor, Reading
from classify.reading import Reader
from classify.taxonomy import ACTIVITY, AGRIFOOD, INDUSTRY, NACE, NON_AGRIFOOD, Taxonomy
from classify.text import SiteText
from classify.tokens import Tokenizer, plain_tokenizer
from classify.traits import traits_of
from classify.wordtable import Scores
from crawler.core.errors import InputError
from crawler.core.site import Site
from crawler.core.status import Reason

Caveat = Literal["little-text", "unreadable-language"]
LITTLE_TEXT_WORDS = 15
# No labelled sites of these kinds were at hand to calibrate on, so their confidence is simply capped.
CEILINGS: dict[Caveat | None, float] = {None: 0.995, "little-text": 0.5, "unreadable-language": 0.3}
SECONDARY_SHARE = 0.5  # Of the first category's dictionary score.
Choice = tuple[str | None, float]  # A class and its probability.


@dataclass(frozen=True)
class Classification:
    category: str
    secondary: str | None
    sector: str | None
    confidence: float
    agreement: bool
    verdicts: dict[str, dict[str, Any]]  # "dictionary" and "svm": category, confidence, evidence.
    caveat: Caveat | None
    agrifood_score: float
    industry: str | None
    industry_confidence: float | None
    activity: str | None
    answers: dict[str, Answer]  # In every taxonomy.

    @property
    def taxonomies(self) -> dict[str, dict[str, Any]]:
        """The answers as a record holds them. That for agrifood has the fields above instead."""
        return {name: answer.as_json() for name, answer in self.answers.items() if name != AGRIFOOD}


class SiteClassifier:
    def __init__(self, models: Mapping[str, Model], reader: Reader, dictionaries: Dictionaries) -> None:
        """`models` is by taxonomy. Only agrifood must have one."""
        self.models, self.reader, self.dictionaries = dict(models), reader, dictionaries
        taxonomies = dictionaries.taxonomies
        self.agrifood = AgrifoodPredictor(taxonomies[AGRIFOOD], models[AGRIFOOD])
        self.predictors = {
            name: Predictor(taxonomy, models.get(name))
            for name, taxonomy in taxonomies.items()
            if name not in (AGRIFOOD, NACE)
        }
        # By coarse taxonomy: the fine one, and the link. Agrifood comes last, so that it sees the settled activity.
        self._links = {
            child.parent: (name, ClassMapping.to_parent(child, taxonomies[child.parent]))
            for name, child in taxonomies.items()
            if child.parent
        }
        self._links[AGRIFOOD] = (ACTIVITY, ClassMapping.to_agrifood(taxonomies[ACTIVITY], self.agrifood.classes))
        self._classes = {name: taxonomy.classes for name, taxonomy in taxonomies.items()}
        sectors = [activity.sector or "" for activity in taxonomies[ACTIVITY].categories.values()]
        self._sector_numbers = np.unique(sectors, return_inverse=True)[1]

    @classmethod
    def load(
        cls, model: Path | None = None, dictionaries: Path | None = None, tokenize: Tokenizer = plain_tokenizer
    ) -> Self:
        """By default, the shipped models and dictionaries. An own model and dictionaries folder add to those."""
        reader = Reader(dictionaries, tokenize)
        known = Dictionaries(reader.lemmatisers, dictionaries)
        models = shipped_models() | (load_models(model) if model else {})
        for name in models.keys() & known.taxonomies.keys():
            if missing := set(models[name].stages[STAGE].classes).difference(known.taxonomies[name].classes):
                raise InputError(f"{model}: needs the dictionaries that define the category {min(missing)!r}")
        try:  # Parts that do not fit together should stop a night at its start, not at every site.
            classifier = cls(models, reader, known)
            classifier.classify(Site("example.it", Reason.READ))
            classifier.guess_from_words("example.it", ())
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{model}: not a model that `tld-census train` made") from error
        return classifier

    def with_models(self, models: Mapping[str, Model]) -> "SiteClassifier":
        """The same classifier with other models for some taxonomies."""
        return SiteClassifier({**self.models, **models}, self.reader, self.dictionaries)

    @property
    def model_version(self) -> str:
        versions = " ".join(model.version for _, model in sorted(self.models.items()))
        return hashlib.sha256(versions.encode()).hexdigest()[:8]

    @property
    def dictionaries_version(self) -> str:
        return self.dictionaries.version

    @cached_property
    def version(self) -> str:
        return f"{self.model_version}-{self.dictionaries_version}"

    def has_seen(self, taxonomy: str, site: Site) -> bool:
        """Whether the taxonomy's model learnt from the site."""
        return taxonomy in self.models and self.models[taxonomy].has_seen(site)

    def read(self, site: Site) -> Reading:
        text = self.reader.read(site)
        return Reading(text, self.dictionaries.score(text), traits_of(site))

    def classify(self, site: Site) -> Classification:
        reading = self.read(site)
        caveat, opinions = _caveat(reading.text), self._opinions(reading)
        probabilities = self._pooled(opinions, reading)
        choices = self._choices(opinions, probabilities)
        if _says_nothing(reading, caveat):
            choices |= dict.fromkeys((INDUSTRY, ACTIVITY), (None, 0.0))
        taxonomies = self.dictionaries.taxonomies
        answers = {name: _answer(taxonomies[name], choices[name], it, caveat) for name, it in opinions.items()}

        agrifood, industry, activity = answers[AGRIFOOD], answers[INDUSTRY], answers[ACTIVITY].category
        category = agrifood.category or NON_AGRIFOOD
        source = taxonomies[ACTIVITY].categories[activity] if activity else taxonomies[AGRIFOOD].categories[category]
        return Classification(
            category=category,
            secondary=_secondary(category, reading.scores[AGRIFOOD]),
            sector=None if caveat == "unreadable-language" else source.sector,
            confidence=agrifood.confidence,
            agreement=bool(agrifood.agreement),
            verdicts=msgspec.to_builtins(agrifood.verdicts),
            caveat=caveat,
            agrifood_score=round(1 - float(probabilities[AGRIFOOD][-1]), 4),
            industry=industry.category,
            industry_confidence=industry.confidence if industry.category else None,
            activity=activity,
            answers=answers,
        )

    def guess_from_words(self, domain: str, words: Iterable[str]) -> tuple[str, float]:
        """An agrifood category and its confidence, from a name and the words of its URLs alone."""
        signals = self.signals_from_words(domain, words)
        probabilities = combining.guess_probabilities(self.models[AGRIFOOD].coefficients, signals)
        category = combining.likeliest(probabilities)
        return category, _capped(probabilities[category], None)

    def signals_from_words(self, domain: str, words: Iterable[str]) -> combining.Signals:
        text = self.reader.read_words(domain, words)
        return self.agrifood.signals(text, self.dictionaries.score(text))

    def has_finer(self, taxonomy: str) -> bool:
        """Whether another taxonomy divides this one's categories."""
        return taxonomy in self._links

    def pool_inputs(self, reading: Reading, taxonomy: str) -> Array:
        """What `ClassMapping.pooled` weighs for a taxonomy that has a finer one, to fit its coefficients on."""
        opinions, (fine, link) = self._opinions(reading), self._links[taxonomy]
        probabilities = self._pooled(opinions, reading, until=taxonomy)
        return link.inputs(probabilities[taxonomy], probabilities[fine], reading)

    def _opinions(self, reading: Reading) -> dict[str, Opinion]:
        others = {name: predictor.opinion(reading) for name, predictor in self.predictors.items()}
        return {AGRIFOOD: self.agrifood.opinion(reading), **others}

    def _pooled(self, opinions: dict[str, Opinion], reading: Reading, until: str | None = None) -> dict[str, Array]:
        """Each taxonomy's probabilities, once linked taxonomies have informed each other."""
        found = {name: opinion.probabilities for name, opinion in opinions.items()}
        for coarse, (fine, link) in self._links.items():
            if coarse == until:
                break
            pool = self.models[coarse].coefficients.get("pool") if coarse in self.models else None
            if coarse == AGRIFOOD and not self.models[AGRIFOOD].knows(reading.text.language):
                # Its SVM leans on words that it never learnt here. Unless a word list answers, the activity does.
                if not reading.scores[AGRIFOOD].winner:
                    found[coarse] = found[fine] @ link.shares
            # A finer taxonomy knows nothing of a class that none of its own goes with, such as an analyst's.
            elif link.shares[:, found[coarse].argmax()].any():
                found[coarse] = link.pooled(pool, found[coarse], found[fine], reading)
            found[fine] = link.joint(found[coarse], found[fine]).sum(axis=1)
        return found

    def _choices(self, opinions: dict[str, Opinion], probabilities: dict[str, Array]) -> dict[str, Choice]:
        """The likeliest answers that agree: the category first, then the industry, the sector and the activity."""
        choices: dict[str, Choice] = {}
        for name, opinion in opinions.items():
            best = int(probabilities[name].argmax())
            choices[name] = (self._classes[name][best], float(probabilities[name][best]))
            if opinion.svm is None:
                choices[name] = (opinion.dictionary.category, opinion.dictionary.confidence)
        for coarse, (fine, link) in self._links.items():
            if coarse not in (AGRIFOOD, INDUSTRY):
                choices[fine] = self._within(fine, probabilities[fine], link, coarse, choices[coarse][0])

        activities, to_industry = probabilities[ACTIVITY], self._links[INDUSTRY][1].shares
        possible = activities * (self._links[AGRIFOOD][1].shares[:, probabilities[AGRIFOOD].argmax()] > 0)
        if not (by_industry := possible @ to_industry).any():
            return choices | dict.fromkeys((INDUSTRY, ACTIVITY), (None, 0.0))
        industry = int(by_industry.argmax())
        possible = possible * to_industry[:, industry]
        sector = np.bincount(self._sector_numbers, possible).argmax()
        activity = int((possible * (self._sector_numbers == sector)).argmax())
        return choices | {
            INDUSTRY: (self._classes[INDUSTRY][industry], float(activities @ to_industry[:, industry])),
            ACTIVITY: (self._classes[ACTIVITY][activity], float(activities[activity])),
        }

    def _within(self, fine: str, probabilities: Array, link: ClassMapping, coarse: str, chosen: str | None) -> Choice:
        """The likeliest fine class under the chosen coarse one."""
        if chosen not in self._classes[coarse]:
            return None, 0.0
        possible = probabilities * link.shares[:, self._classes[coarse].index(chosen)]
        return (self._classes[fine][possible.argmax()], float(possible.max())) if possible.any() else (None, 0.0)


def _caveat(text: SiteText) -> Caveat | None:
    if text.unreadable:
        return "unreadable-language"
    return "little-text" if text.words_read < LITTLE_TEXT_WORDS else None


def _says_nothing(reading: Reading, caveat: Caveat | None) -> bool:
    """Whether any industry would be a mere guess."""
    if caveat == "little-text":
        return not any(reading.scores[name].positive.any() for name in (ACTIVITY, AGRIFOOD, NACE))
    return caveat == "unreadable-language"


def _answer(taxonomy: Taxonomy, choice: Choice, opinion: Opinion, caveat: Caveat | None) -> Answer:
    def capped(verdict: Verdict) -> Verdict:
        return replace(verdict, confidence=_capped(verdict.confidence, caveat))

    svm = capped(opinion.svm) if opinion.svm else None
    return Answer(taxonomy.category_of(choice[0]), _capped(choice[1], caveat), capped(opinion.dictionary), svm)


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
