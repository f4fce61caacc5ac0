"""Trains the agrifood model: a first stage for agrifood or not, and a second for the category."""

from collections.abc import Sequence

import numpy as np

from classify.arrays import Array
from classify.combining import Coefficients, Signals
from classify.features import Clusters
from classify.learning import search
from classify.learning.calibration import calibrate
from classify.learning.examples import Origin, Prepared, fold_of
from classify.learning.matrices import Matrices, make_space
from classify.learning.trained import FOLDS, Progress, Trained
from classify.model import STAGE
from classify.svm import Setup
from classify.taxonomy import AGRIFOOD, NACE, NON_AGRIFOOD

MIN_TO_CALIBRATE = 50  # Labels on each side of the first stage.
MAX_SEARCHED = 5_000


class _Task:
    """What one stage has to learn."""

    def __init__(self, name: str, prepared: Sequence[Prepared], seed: int) -> None:
        self.labels = np.array([item.example.category for item in prepared])
        self.folds = np.array([fold_of(item.example.owner, FOLDS, seed) for item in prepared])
        self.is_real = np.array([item.example.origin is Origin.SITE for item in prepared])
        agrifood = self.labels != NON_AGRIFOOD
        if name == "agrifood":
            self.labels = np.where(agrifood, AGRIFOOD, NON_AGRIFOOD)
        # The second stage is judged on agrifood sites alone, but the others too teach it what a category is not.
        self.judged = agrifood | (name == "agrifood")
        found = set(self.labels[agrifood].tolist())
        self.classes: list[str] = [name for name in prepared[0].scores[AGRIFOOD].categories if name in found]
        self.classes += sorted(found.difference(self.classes))

    def development_errors(self, matrices: Matrices, setup: Setup) -> int:
        solver, development = matrices.solver(setup), self.judged & self.is_real & (self.folds == 0)
        rows = np.flatnonzero(self.folds != 0)
        weights, bias = solver.one_against_rest(rows, self.labels, self.classes)
        margins: Array = solver.matrix[development] @ weights + bias
        if self.classes == [AGRIFOOD]:
            return int(((margins[:, 0] > 0) != (self.labels[development] == AGRIFOOD)).sum())
        return int((np.array(self.classes)[margins.argmax(1)] != self.labels[development]).sum())


def _searched(name: str, matrices: Matrices, prepared: Sequence[Prepared], seed: int, progress: Progress) -> Setup:
    sample = prepared[:MAX_SEARCHED]
    task, sampled = _Task(name, sample, seed), Matrices(matrices.space, sample)

    def errors(setup: Setup) -> int:
        count = task.development_errors(sampled, setup)
        progress(f"Stage {name}: {count} errors with {describe(setup)}")
        return count

    return search.search(search.PAPER[name], errors) if task.classes else search.PAPER[name]


def describe(setup: Setup) -> str:
    stop_words = "kept" if setup.stop_words else "removed"
    return f"{', '.join(setup.groups)}; cut-off {setup.cutoff}; stop-words {stop_words}"


def train_two_stages(
    prepared: Sequence[Prepared], clusters: Clusters, inherited: Coefficients, seed: int, progress: Progress
) -> Trained:
    """`inherited` gives the coefficients that these examples cannot teach, and all of them while labels are few."""
    examples = [item.example for item in prepared]
    real = [example for example in examples if example.origin is Origin.SITE]
    searching = len(real) >= search.MIN_LABELS
    matrices = Matrices(make_space(prepared, clusters, (AGRIFOOD, NACE)), prepared)
    stages, margins = {}, {}
    for name, setup in search.PAPER.items():
        if searching:
            setup = _searched(name, matrices, prepared, seed, progress)
        progress(f"Stage {name}: training with {describe(setup)}")
        task = _Task(name, prepared, seed)
        stages[name], margins[name] = matrices.train(
            matrices.solver(setup), setup, task.labels, task.classes, task.folds
        )

    agrifood = sum(example.category != NON_AGRIFOOD for example in real)
    if "final_gate" not in inherited or min(agrifood, len(real) - agrifood) >= MIN_TO_CALIBRATE:
        progress("Calibrating")
        classes = stages[STAGE][0].classes
        signals = [
            Signals(classes, float(first[0]), second, item.scores[AGRIFOOD], item.text.length)
            for item, first, second in zip(prepared, margins[AGRIFOOD], margins[STAGE], strict=True)
        ]
        inherited = inherited | calibrate(examples, signals)
    return Trained.of(matrices.space, stages, inherited, prepared, {"searched": searching, "seed": seed})
