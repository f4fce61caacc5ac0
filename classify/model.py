"""A taxonomy's trained model, and the file that holds the models of one or more taxonomies."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from classify import arrays
from classify.arrays import Array, Header
from classify.combining import Coefficients
from classify.features import WORD_GROUPS, Clusters, Space
from classify.lexicon import SHIPPED, WordMap, base_lexicon
from classify.neighbours import Neighbours
from classify.svm import Setup, Stage, quantised
from classify.taxonomy import AGRIFOOD
from crawler.core.errors import InputError
from crawler.core.site import Site

SHIPPED_MODELS = SHIPPED / "models.npz"
STAGE = "category"  # The stage that every model has.
FORMAT = 2  # Format 1 held the agrifood model alone, with no prefix to its names.


def fingerprints(site: Site) -> list[int]:
    """A model remembers which domains it learnt from, and where they forwarded to, without listing them."""
    names = filter(None, (site.domain, site.redirects_to))
    return [int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) for name in names]


@dataclass(frozen=True)
class Model:
    space: Space
    stages: dict[str, Stage]
    coefficients: Coefficients
    learnt_from: Array  # Fingerprints, sorted.
    about: dict[str, Any]  # How it was made.
    neighbours: Neighbours | None = None  # The agrifood model has none.

    def has_seen(self, site: Site) -> bool:
        return bool(np.isin(np.array(fingerprints(site), np.uint64), self.learnt_from).any())

    def knows(self, language: str) -> bool:
        """Whether it learnt from text in that language. A model of the first release does not say."""
        return language in self.about.get("languages", (language,))

    @cached_property
    def version(self) -> str:
        return arrays.digest(*self.packed())

    def packed(self) -> tuple[Header, dict[str, Array]]:
        space = self.space
        content = {"terms": space.terms, "idf": space.idf, "learnt_from": self.learnt_from}
        if space.clusters:
            content["clusters.lexicon"] = space.clusters.of_word.of_lexicon
            content["clusters.others"] = np.array(list(space.clusters.of_word.of_others.items()), np.int64)
        if self.neighbours:
            content |= {f"neighbours.{name}": array for name, array in vars(self.neighbours).items()}
        stages = {}
        for name, stage in self.stages.items():
            steps = {}
            for group, weights in stage.weights.items():
                if group in WORD_GROUPS:
                    content[f"{name}.{group}"], steps[group] = quantised(weights)
                else:
                    content[f"{name}.{group}"] = weights.astype(np.float16)
            setup, bias = asdict(stage.setup), stage.bias.tolist()
            stages[name] = {"classes": stage.classes, "setup": setup, "bias": bias, "steps": steps}
        header = {
            "lexicon": base_lexicon().digest,
            "clusters": space.clusters.count if space.clusters else 0,
            "listed": list(space.listed.items()),
            "stages": stages,
            "coefficients": self.coefficients,
            "about": self.about,
        }
        return header, content


def write_models(file: BinaryIO, models: Mapping[str, Model]) -> None:
    """Write models by taxonomy."""
    headers: Header = {}
    content: dict[str, Array] = {}
    for taxonomy, model in models.items():
        header, own = model.packed()
        headers[taxonomy] = header | {"version": model.version}
        content |= {f"{taxonomy}/{name}": array for name, array in own.items()}
    arrays.write(file, {"format": FORMAT, "taxonomies": headers}, content)


def load_models(path: Path) -> dict[str, Model]:
    """A file's models, by taxonomy."""
    header, content = arrays.read(path, FORMAT)
    try:
        if header["format"] == 1:
            return {AGRIFOOD: _model(path, header, content)}
        return {
            taxonomy: _model(path, own, {name.removeprefix(f"{taxonomy}/"): array for name, array in content.items()})
            for taxonomy, own in header["taxonomies"].items()
        }
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a model that `tld-census train` made") from error


@cache
def shipped_models() -> dict[str, Model]:
    return load_models(SHIPPED_MODELS)


def _model(path: Path, header: Header, content: dict[str, Array]) -> Model:
    if header["lexicon"] != base_lexicon().digest:
        raise InputError(f"{path}: trained with another release's lexicon; train it again")
    space = _space(header, content)
    stages = {name: _stage(name, header["stages"][name], content, space) for name in {*header["stages"], STAGE}}
    neighbours = _neighbours(content, len(stages[STAGE].classes))
    model = Model(space, stages, header["coefficients"], content["learnt_from"], header["about"], neighbours)
    vars(model)["version"] = str(header["version"])  # Saves packing it again at every start.
    return model


def _neighbours(content: dict[str, Array], size: int) -> Neighbours | None:
    if "neighbours.words" not in content:
        return None
    words, classes, nearness = (content[f"neighbours.{name}"] for name in ("words", "classes", "nearness"))
    if classes.shape != nearness.shape or len(classes) != len(words) or classes.max(initial=0) >= size:
        raise ValueError("neighbours of the wrong shape")
    return Neighbours(words, classes, nearness)


def _space(header: Header, content: dict[str, Array]) -> Space:
    clusters = None
    if header["clusters"]:
        of_word = WordMap(content["clusters.lexicon"], dict(content["clusters.others"].tolist()))
        clusters = Clusters(header["clusters"], of_word)
        if of_word.of_lexicon.shape != (len(base_lexicon().words),):
            raise ValueError("clusters of the wrong shape")
    if content["idf"].shape != (len(content["terms"]) + 1,):
        raise ValueError("frequencies of the wrong shape")
    return Space(content["terms"], content["idf"], clusters, dict(header["listed"]))


def _stage(name: str, header: Header, content: dict[str, Array], space: Space) -> Stage:
    setup = Setup(**header["setup"] | {"groups": tuple(header["setup"]["groups"])})
    steps = header.get("steps", {})  # Format 1 has none.
    weights = {
        group: np.multiply(content[f"{name}.{group}"], steps.get(group, 1), dtype=np.float32) for group in setup.groups
    }
    if any(matrix.shape != (space.width(group), len(header["classes"])) for group, matrix in weights.items()):
        raise ValueError("weights of the wrong shape")
    return Stage(header["classes"], setup, weights, np.array(header["bias"]))
