"""Build classify/shipped/lexicon.npz: word forms, lemmas, frequencies and word vectors.

python -m training.lexicon words DATA WORK
python training/distil.py WORK/words.txt WORK/vectors.npz
python -m training.lexicon pack DATA WORK
"""

import gzip
import json
import math
import sys
from collections import Counter, defaultdict
from pathlib import Path

import marisa_trie
import numpy as np

from classify import arrays
from classify.languages import load_languages
from classify.lexicon import FILE
from classify.taxonomy import load_taxonomies
from classify.tokens import nltk_tokenizer
from classify.wordlists import read_wordlists
from crawler.core.text import fold
from training.forms import LEMMAS, forms_of

DIMENSIONS = 128
CORPUS = Path(__file__).parent.parent / "classify" / "corpus"


def trade_words(data: Path) -> dict[str, set[str]]:
    """By language, the words of the official notes, the trade lists, the corpus and the dictionaries."""
    tokenize = nltk_tokenizer()
    words = defaultdict(set)
    for name in ("ateco", "nace", "business-types", "traditional-foods"):
        with gzip.open(data / "text" / f"{name}.jsonl.gz") as lines:
            for row in map(json.loads, lines):
                parts = [row.get(key) or "" for key in ("title", "includes", "name")] + row.get("terms", [])
                words[row["lang"]].update(tokenize(fold(" ".join(parts))))
    for path in sorted(CORPUS.glob("*.tsv")):
        for cells in (line.split("\t") for line in path.read_text("utf-8").splitlines()):
            if len(cells) == 5:
                words[cells[2]].update(tokenize(fold(f"{cells[3]} {cells[4]}")))
    for taxonomy in load_taxonomies().values():
        for entry in read_wordlists(taxonomy, load_languages(), None):
            words[entry.language].update(entry.forms)
    return words


def list_words(data: Path, work: Path) -> None:
    wanted = trade_words(data)
    tables = {language: forms_of(language, wanted[language] | wanted["any"]) for language in LEMMAS}
    (work / "forms.json").write_text(json.dumps(tables))
    lemmas = sorted({lemma for table in tables.values() for lemma, _ in table.values()})
    (work / "words.txt").write_text("\n".join(lemmas), "utf-8")


def reduced(vectors: np.ndarray) -> np.ndarray:
    """The main components, half whitened. A vector keeps its length: words that mean little have short ones."""
    centred = vectors - vectors.mean(0)
    variances, axes = np.linalg.eigh(np.cov(centred.T))
    projected = centred @ axes[:, ::-1][:, :DIMENSIONS] / variances[::-1][:DIMENSIONS] ** 0.25
    scaled: np.ndarray = np.clip(np.rint(projected * 63 / np.quantile(np.abs(projected), 0.9999)), -127, 127)
    return scaled.astype(np.int8)


def pack(work: Path) -> None:
    tables = json.loads((work / "forms.json").read_text())
    totals: Counter[str] = Counter()
    for table in tables.values():
        for lemma, frequency in table.values():
            totals[lemma] += frequency
    spellings: dict[str, str] = {}
    for lemma, _ in totals.most_common():
        spellings.setdefault(fold(lemma), lemma)
    rows = {word: row for row, word in enumerate(spellings)}
    with np.load(work / "vectors.npz") as distilled:
        vectors = dict(zip(distilled["words"].tolist(), distilled["vectors"], strict=True))
    content = {"vectors": reduced(np.array([vectors[lemma] for lemma in spellings.values()], np.float32))}
    for language, table in tables.items():
        trie = marisa_trie.Trie(table)
        ordered = [table[trie.restore_key(key)] for key in range(len(trie))]
        content[f"{language}.forms"] = np.frombuffer(trie.tobytes(), np.uint8)
        content[f"{language}.lemmas"] = np.array([rows[fold(lemma)] for lemma, _ in ordered], np.int32)
        content[f"{language}.rarity"] = np.array([round(-10 * math.log10(share)) for _, share in ordered], np.uint8)
    content["words"] = arrays.of_words(rows)
    with FILE.open("wb") as file:
        arrays.write(file, {"languages": list(tables), "digest": arrays.digest({}, content)}, content)


if __name__ == "__main__":
    step, data_folder, work_folder = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    if step == "words":
        list_words(data_folder, work_folder)
    else:
        pack(work_folder)
