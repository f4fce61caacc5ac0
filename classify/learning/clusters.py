"""Word clusters: gensim's word2vec, started from the lexicon's multilingual vectors, then k-means."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from gensim.models import Word2Vec
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize

from classify.features import Clusters
from classify.lexicon import UNLISTED, WordMap, base_lexicon
from crawler.core.errors import InputError

COUNT = 800
MAX_WORDS = 200_000
MAX_FITTED = 40_000  # The commonest words place the clusters; the rest join the nearest.
MIN_COUNT = 3
EPOCHS = 3
Sentences = Callable[[], Iterable[list[int]]]  # Of the numbers of lemmas.


class _Stream:
    """gensim reads its text several times, and none of it need stay in memory."""

    def __init__(self, sentences: Sentences) -> None:
        self._sentences = sentences

    def __iter__(self) -> Iterator[list[str]]:
        return (list(map(str, sentence)) for sentence in self._sentences())


def build_clusters(sentences: Sentences, seed: int, count: int = COUNT) -> Clusters:
    lexicon = base_lexicon()
    vectors = normalize(lexicon.vectors.astype(np.float32))
    model = Word2Vec(
        vector_size=vectors.shape[1],
        sg=1,
        min_count=MIN_COUNT,
        max_vocab_size=10 * MAX_WORDS,
        max_final_vocab=MAX_WORDS,
        alpha=0.01,
        workers=1,  # More would make the result depend on timing.
        seed=seed,
    )
    model.build_vocab(_Stream(sentences))
    rows = np.array([int(word) for word in model.wv.index_to_key], np.int64)
    if not len(rows):
        raise InputError("the stored sites hold too little text to learn word clusters from")
    known = rows < UNLISTED
    # Both layers start there, and the vectors start long, so that training refines the shared space and keeps it.
    model.wv.vectors[known] = 3 * vectors[rows[known]]
    model.syn1neg[known] = vectors[rows[known]]
    model.train(_Stream(sentences), total_examples=model.corpus_count, epochs=EPOCHS)
    learnt = normalize(model.wv.vectors)
    vectors[rows[known]] = learnt[known]

    others = rows[~known].tolist()
    means = MiniBatchKMeans(count, init="random", n_init=1, batch_size=4096, max_iter=15, random_state=seed)
    means.fit(np.vstack([vectors[:MAX_FITTED], learnt[~known][: MAX_FITTED // 4]]))
    of_others = dict(zip(others, means.predict(learnt[~known]).tolist(), strict=True)) if others else {}
    return Clusters(count, WordMap(means.predict(vectors).astype(np.int16), of_others))
