"""What training yields: a model, and its siblings for cross-validation."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from classify.combining import Coefficients
from classify.features import Space
from classify.learning.examples import Origin, Prepared
from classify.model import Model, fingerprints
from classify.neighbours import Neighbours
from classify.svm import Stage

FOLDS = 5
MIN_IN_LANGUAGE = 20  # Examples, for a model to count as knowing a language.
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Trained:
    model: Model
    folds: list[Model]  # For each fold of the owners, the model trained without it.

    @classmethod
    def of(
        cls,
        space: Space,
        stages: Mapping[str, Sequence[Stage]],
        coefficients: Coefficients,
        prepared: Sequence[Prepared],
        about: dict[str, Any],
        neighbours: Neighbours | None = None,
    ) -> Self:
        """`stages` are as `Matrices.train` gives them."""
        examples = [item.example for item in prepared]
        languages = Counter(item.text.language for item in prepared)
        real = [example for example in examples if example.origin is Origin.SITE]
        marks = np.unique(np.array([mark for example in real for mark in fingerprints(example.site)], np.uint64))
        about = about | {
            "labels": dict(sorted(Counter(example.category for example in real).items())),
            "languages": sorted(code for code, count in languages.items() if count >= MIN_IN_LANGUAGE),
            "model_written": sum(example.origin is Origin.WRITTEN for example in examples),
        }
        model, *folds = (
            Model(
                space,
                {name: variants[number] for name, variants in stages.items()},
                coefficients,
                marks,
                about,
                neighbours,
            )
            for number in range(FOLDS + 1)
        )
        return cls(model, folds)

    def with_coefficients(self, fitted: Coefficients) -> "Trained":
        model, *folds = (replace(it, coefficients=it.coefficients | fitted) for it in (self.model, *self.folds))
        return Trained(model, folds)
