"""Rebuild the shipped models: python -m training DATA"""

import sys
from collections.abc import Iterator
from pathlib import Path

from classify.classifier import SiteClassifier
from classify.dictionary import Dictionaries
from classify.learning.clusters import build_clusters
from classify.learning.examples import Origin, corpus, one_page, prepare
from classify.learning.trainer import prepare_all, train
from classify.model import CATEGORY_MODEL, SECTOR_MODEL
from classify.reading import Reader
from classify.tokens import nltk_tokenizer
from registry.formats.output import binary_output
from training import names, sources
from training.sectors import train_sectors

SEED = 0


def progress(message: str) -> None:
    print(message, file=sys.stderr)


def main(data: Path) -> None:
    reader = Reader(tokenize=nltk_tokenizer())
    dictionaries = Dictionaries(reader.lemmatisers)
    sites = [example for example, _ in sources.sample_sites(data, own_names=True)]
    prepared = prepare_all(sites + corpus(), reader, dictionaries)
    written = [item for item in prepared if item.example.origin is Origin.WRITTEN]
    notes = [prepare(example, reader, dictionaries) for example in sources.official_notes(data)]

    def sentences() -> Iterator[list[int]]:
        # No sample site is among these, so the clusters can serve a cross-validation too.
        for item in (*written, *notes):
            yield item.text.content_words()
        for language, text in sources.running_text(data):
            yield reader.read(one_page("", text, language)).content_words()

    progress("Word clusters")
    clusters = build_clusters(sentences, SEED)
    progress("Sectors")
    sectors = train_sectors(prepared, notes, SEED)
    progress("Guesses from names")
    blind = SiteClassifier(train(written, clusters, {}, SEED), sectors, reader, dictionaries)
    guesses = names.calibrate_guesses(blind, names.named_domains(data, 0), [names.url_words(site) for site in sites])
    model = train(prepared, clusters, guesses, SEED, progress)
    for path, made in ((CATEGORY_MODEL, model), (SECTOR_MODEL, sectors)):
        with binary_output(path) as file:
            made.write(file)
        progress(f"Wrote {path.name}, version {made.version}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
