"""From labelled sites to a classifier, and to its cross-validated answers for those sites."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from classify.classifier import SiteClassifier
from classify.features import Clusters
from classify.learning import examples as written_text
from classify.learning.calibration import refit_shares, site_weights
from classify.learning.evaluation import Prediction, predictions
from classify.learning.examples import MAX_LABELS, Example, Prepared, fold_of, prepare, shortened
from classify.learning.one_stage import train_one_stage
from classify.learning.synthetic import list_examples, untidy
from classify.learning.trained import FOLDS, Progress, Trained
from classify.learning.two_stages import train_two_stages
from classify.linking import DEFAULT_POOL
from classify.model import fingerprints
from classify.predictor import DEFAULT_COEFFICIENTS
from classify.taxonomy import ACTIVITY, AGRIFOOD, INDUSTRY, Taxonomy
from crawler.core.errors import InputError

MAX_SHORTENED = 500


class Trainer:
    """Starts from a classifier, and replaces the model of one taxonomy after another."""

    def __init__(self, start: SiteClassifier, seed: int = 0, progress: Progress = lambda _: None) -> None:
        self.classifier, self._seed, self._progress = start, seed, progress
        self._folds = [start] * FOLDS

    def train(
        self, name: str, sites: Sequence[Example], texts: Sequence[Example] = (), clusters: Clusters | None = None
    ) -> None:
        """Learn a taxonomy from sites labelled in it, from the shipped corpus, and from further `texts` by activity.

        The coefficients that turn scores into probabilities start from those of the model that is replaced.
        """
        if len(sites) > MAX_LABELS:
            raise InputError(f"{len(sites):,} labels; train takes at most {MAX_LABELS:,}")
        taxonomy, old = self.classifier.dictionaries.taxonomies[name], self.classifier.models.get(name)
        sites = sorted(sites, key=lambda example: fingerprints(example.site))  # The input's order must not matter.
        written = self._written(taxonomy, [*written_text.corpus(), *texts])
        self._progress(f"Reading {len(sites):,} labelled sites and {len(written):,} training texts")
        real = self._prepared([*sites, *map(shortened, sites[:MAX_SHORTENED])])
        prepared = real + self._prepared(written)
        if name == AGRIFOOD:
            assert old
            clusters = clusters or old.space.clusters
            assert clusters
            trained = train_two_stages(prepared, clusters, old.coefficients, self._seed, self._progress)
        else:
            self._progress(f"Training and cross-validating {name}")
            inherited = old.coefficients if old else DEFAULT_COEFFICIENTS
            trained = train_one_stage(taxonomy, prepared, self.classifier.reader.lexicon, inherited, self._seed)
        self._adopt(name, trained)
        if self.classifier.has_finer(name):
            self._adopt(name, trained.with_coefficients({"pool": self._pool(taxonomy, real)}))

    def cross_validated(self, name: str, sites: Sequence[Example]) -> list[Prediction]:
        """Each site's answer from models that were trained without its owner's sites."""
        taxonomy = self.classifier.dictionaries.taxonomies[name]
        return [found for site in sites for found in predictions(taxonomy, [site], self._without(site))]

    def _without(self, example: Example) -> SiteClassifier:
        return self._folds[fold_of(example.owner, FOLDS, self._seed)]

    def _adopt(self, name: str, trained: Trained) -> None:
        self.classifier = self.classifier.with_models({name: trained.model})
        self._folds = [old.with_models({name: model}) for old, model in zip(self._folds, trained.folds, strict=True)]

    def _prepared(self, examples: Sequence[Example]) -> list[Prepared]:
        return [prepare(example, self.classifier.reader, self.classifier.dictionaries) for example in examples]

    def _written(self, taxonomy: Taxonomy, texts: list[Example]) -> list[Example]:
        """The texts and the word lists as examples of a taxonomy, each also in an untidy version."""
        if taxonomy.id == AGRIFOOD:
            tidy = [text for text in texts if text.category]
        else:
            entries = self.classifier.dictionaries.entries[taxonomy.id]
            tidy = [*self._relabelled(taxonomy, texts), *list_examples(entries, self._seed)]
        return [*tidy, *untidy(tidy, self._seed)]

    def _relabelled(self, taxonomy: Taxonomy, texts: list[Example]) -> Iterator[Example]:
        """The texts name their activity. In an analyst's own taxonomy, its word lists label the clear cases."""
        activities = self.classifier.dictionaries.taxonomies[ACTIVITY].categories
        for text in texts:
            if taxonomy.id in (ACTIVITY, INDUSTRY):
                label = text.activity if taxonomy.id == ACTIVITY else activities[text.activity or ""].parent
            else:
                scores = self.classifier.read(text.site).scores[taxonomy.id]
                label = scores.winner or (None if scores.positive.any() else taxonomy.fallback)
            if label:
                yield replace(text, category=label)

    def _pool(self, taxonomy: Taxonomy, real: Sequence[Prepared]) -> list[float]:
        """How to weigh the taxonomy's own probabilities against those that the finer taxonomy implies."""
        inputs = [self._without(item.example).pool_inputs(item.reading, taxonomy.id) for item in real]
        accepted = [item.example.accepted(taxonomy.classes) for item in real]
        prior = self.classifier.models[taxonomy.id].coefficients.get("pool", DEFAULT_POOL)
        return refit_shares(inputs, accepted, site_weights([item.example for item in real]), prior)
