"""Which feature groups each stage uses: a greedy form of the paper's wrapper search."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from classify.features import GROUPS
from classify.svm import Setup

MIN_LABELS = 500  # With fewer, a search would pick noise.
CUTOFFS = (1, 10)
# The choice of the paper's section 4.2, each with the word vectors, which it did not have.
PAPER = {
    "agrifood": Setup(("title", "meta", "image", "anchors", "body", "dictionary", "vectors")),
    "category": Setup(("title", "meta", "body", "name", "tfidf", "clusters", "vectors")),
}


def _neighbours(setup: Setup) -> Iterator[Setup]:
    for changed in GROUPS:
        if groups := tuple(group for group in GROUPS if (group in setup.groups) != (group == changed)):
            yield replace(setup, groups=groups)
    yield from (replace(setup, cutoff=cutoff) for cutoff in CUTOFFS if cutoff != setup.cutoff)
    yield replace(setup, stop_words=not setup.stop_words)


def search(start: Setup, errors: Callable[[Setup], int]) -> Setup:
    """Makes the one change that saves most errors on the development split, until none saves any."""
    tried = {start: errors(start)}
    best = start
    while tried[best]:
        tried |= {setup: errors(setup) for setup in _neighbours(best) if setup not in tried}
        challenger = min(tried, key=tried.__getitem__)
        if tried[challenger] == tried[best]:
            break
        best = challenger
    return best
