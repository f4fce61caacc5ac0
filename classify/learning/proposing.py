"""Words that a category's list lacks, found by TF-IDF in labelled sites."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from classify.dictionary import Dictionaries
from classify.learning.examples import Prepared
from classify.text import SiteText

MIN_SITES = 2  # A word of one site alone is probably its owner's name.


@dataclass(frozen=True)
class Proposal:
    category: str
    language: str
    word: str  # As a site spells it.
    score: float  # Its mean TF-IDF in the category, less that in all other sites.
    sites: int
    other_sites: int


def propose(
    prepared: Sequence[Prepared], dictionaries: Dictionaries, taxonomy: str, category: str, most: int
) -> Iterator[Proposal]:
    documents = [item.text.content_words() for item in prepared]
    inside = np.array([item.example.category == category for item in prepared])
    if inside.sum() < MIN_SITES or not any(documents):
        return
    vectoriser = TfidfVectorizer(analyzer=lambda words: words, sublinear_tf=True)
    matrix = vectoriser.fit_transform(documents)
    own, others = matrix[inside], matrix[~inside]
    scores = np.asarray(own.mean(0) - others.sum(0) / max(others.shape[0], 1)).ravel()
    sites, other_sites = own.getnnz(axis=0), others.getnnz(axis=0)
    texts = [item.text for item in prepared if item.example.category == category]
    words = vectoriser.get_feature_names_out()
    for column in np.argsort(-scores, kind="stable"):
        if most == 0 or scores[column] <= 0:
            return
        if sites[column] >= MIN_SITES:
            language, written = _as_written(words[column], texts)
            if len(written) > 2 and not dictionaries.lists((words[column],), language, taxonomy, category):
                most -= 1
                yield Proposal(
                    category, language, written, float(scores[column]), int(sites[column]), int(other_sites[column])
                )


def _as_written(word: int, texts: Sequence[SiteText]) -> tuple[str, str]:
    """The commonest language and spelling."""
    spellings = Counter(
        (text.language, text.evidence(place, 1, 0).word.lower())
        for text in texts
        for place in text.first_places[text.words == word].tolist()
    )
    return spellings.most_common(1)[0][0]
