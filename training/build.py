"""Trains the models of agrifood, industry and activity from nothing."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from classify.classifier import SiteClassifier
from classify.dictionary import Dictionaries
from classify.features import Clusters
from classify.learning import examples
from classify.learning.clusters import build_clusters
from classify.learning.examples import Example, one_page, prepare
from classify.learning.trained import Progress
from classify.learning.trainer import Trainer
from classify.learning.two_stages import train_two_stages
from classify.reading import Reader
from classify.taxonomy import ACTIVITY, AGRIFOOD, INDUSTRY
from classify.tokens import nltk_tokenizer
from training import names, sources
from training.sources import Sample

SEED = 0


def build(data: Path | None, progress: Progress, samples: Sequence[Sample] | None = None) -> Trainer:
    """Learn from whatever `data` holds. `samples` stand in for its saved sites."""
    reader = Reader(tokenize=nltk_tokenizer())
    dictionaries = Dictionaries(reader.lemmatisers)
    samples = sources.sample_sites(data, own_names=True) if samples is None else samples
    corpus = examples.corpus()
    notes, sites = sources.official_notes(data), [sample.example for sample in samples]

    progress("Word clusters")
    clusters = _clusters(reader, [*corpus, *notes], data)
    progress("A first model, from the corpus alone")
    written = [prepare(example, reader, dictionaries) for example in corpus]
    first = train_two_stages(written, clusters, {}, SEED, progress)
    start = SiteClassifier({AGRIFOOD: first.model}, reader, dictionaries)
    guesses = names.calibrate_guesses(start, names.named_domains(data, 0), [names.url_words(site) for site in sites])

    trainer = Trainer(start.with_models({AGRIFOOD: first.with_coefficients(guesses).model}), SEED, progress)
    trainer.train(ACTIVITY, [_by_activity(sample, start) for sample in samples], notes)
    trainer.train(INDUSTRY, [_by_industry(sample) for sample in samples], notes)
    weights = names.tld_weights(sites) if sites else ()
    trainer.train(AGRIFOOD, [replace(site, weight=weight) for site, weight in zip(sites, weights, strict=True)])
    return trainer


def _clusters(reader: Reader, texts: Sequence[Example], data: Path | None) -> Clusters:
    # No sample site is among these, so the clusters can serve a cross-validation too.
    sites = [text.site for text in texts] + [one_page("", text, code) for code, text in sources.running_text(data)]
    sentences = [reader.read(site).content_words() for site in sites]
    return build_clusters(lambda: sentences, SEED)


def _by_industry(sample: Sample) -> Example:
    return replace(sample.example, category=sample.industries[0], also=sample.industries[1:])


def _by_activity(sample: Sample, classifier: SiteClassifier) -> Example:
    """A sample names no activity. It gets the one that its labels allow and the word lists favour."""
    example, activities = sample.example, classifier.dictionaries.taxonomies[ACTIVITY].categories
    scores = classifier.read(example.site).scores[ACTIVITY]
    points = dict(zip(scores.categories, scores.net, strict=True))
    allowed = [name for name, activity in activities.items() if activity.parent in sample.industries]
    allowed = [name for name in allowed if any(map(example.accepts, activities[name].agrifood))] or allowed

    def fit(name: str) -> float:
        activity = activities[name]
        agreeing = 1 + (activity.sector == example.sector) + (activity.parent == sample.industries[0])
        return float(points[name] + 1) * agreeing

    return replace(example, category=max(allowed, key=fit), also=tuple(allowed))
