"""Precision and coverage of language and entities on held-out real URLs.

python benchmarks/archive_precision.py DATA [--ner-model FOLDER] [--ngrams]

The options score other methods beside ours. The first needs transformers and torch, and the second py3langid.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

from archive_sample import digest, halves

from registry.archive.annotation import Annotator
from registry.archive.entities import Entity, EntityKind, label
from registry.archive.language import MIN_PROBABILITY, Languages
from registry.archive.url_words import name_words, phrases
from registry.store.mentions import MIN_URLS

Finder = Callable[[str], set[Entity]]


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} = {part / whole:.3f}" if whole else "none"


def read_labels(file: str, urls: list[str]) -> dict[str, tuple[str, set[str]]]:
    """The languages, and the digests of the entities, of the URLs that the file has."""
    lines = Path(__file__).with_name(file).read_text().splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    labels = {key: (languages, set(entities.split()) - {"-"}) for key, languages, entities in rows}
    return {url: labels[digest(url)] for url in urls if digest(url) in labels}


def model_finder(folder: str) -> Finder:
    from transformers import pipeline

    tagger = pipeline("token-classification", model=folder, aggregation_strategy="first")
    kinds = {"LOC": EntityKind.PLACE, "PER": EntityKind.PERSON, "ORG": EntityKind.ORGANISATION}

    @cache
    def find(text: str) -> set[Entity]:
        spans = [span for span in tagger(text) if span["entity_group"] in kinds and span["score"] >= 0.9]
        named = [(label(name_words(span["word"])), kinds[span["entity_group"]]) for span in spans]
        return {Entity(name, kind) for name, kind in named if name}

    def cased(word: str) -> str:
        """The model expects capitals on names, and a capital on every word makes it find names everywhere."""
        return word.title() if len(word) > 2 and languages.zipf(word) < 4.5 else word

    languages = Languages()
    return lambda url: find(", ".join(" ".join(map(cased, phrase)) for phrase in phrases(url)) or "-")


def ngram_detector(annotator: Annotator) -> Callable[[str], str | None]:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(["it", "de", "en", "fr", "es", "nl", "pt"])

    def detect(url: str) -> str | None:
        words = annotator.annotate(url).words
        language, probability = identifier.classify(" ".join(words))
        return language if words and probability >= MIN_PROBABILITY else None

    return detect


def score_languages(name: str, detect: Callable[[str], str | None], truth: dict[str, list[str]]) -> None:
    told = {url: language for url in truth if (language := detect(url))}
    right = Counter(language for url, language in told.items() if language in truth[url])
    print(f"{name}: precision {share(right.total(), len(told))}, coverage {share(len(told), len(truth))}")
    for language, count in Counter(told.values()).most_common():
        print(f"  {language}: {share(right[language], count)}")


def score_entities(name: str, found: dict[str, set[Entity]], truth: dict[str, set[str]]) -> None:
    urls_of = Counter(entity for entities in found.values() for entity in entities)
    for least in (MIN_URLS, 1):
        kept = [(url, entity) for url in truth for entity in found[url] if urls_of[entity] >= least]
        right = sum(digest(f"{entity.kind} {entity.name}") in truth[url] for url, entity in kept)
        print(
            f"{name}, in {least} or more URLs: precision {share(right, len(kept))},",
            f"URLs covered {share(len({url for url, _ in kept}), len(truth))},",
            f"recall {share(right, sum(map(len, truth.values())))}, distinct {len({entity for _, entity in kept})}",
        )


def score_all_found(found: dict[str, set[Entity]], truth: dict[str, set[str]], domain_of: dict[str, str]) -> None:
    """Every held-out URL with an entity. One site has most of them, so the rest are also scored without it."""
    urls_of = Counter(entity for entities in found.values() for entity in entities)
    kept = [(url, entity) for url, entities in found.items() for entity in entities if urls_of[entity] >= MIN_URLS]
    print(f"all held-out: covered {share(len(dict(kept)), len(found))}, unlabelled {len(dict(kept).keys() - truth)}")
    largest = Counter(domain_of[url] for url, _ in kept).most_common(1)[0][0]
    parts = {"every site": kept, "without the largest": [pair for pair in kept if domain_of[pair[0]] != largest]}
    every = [(url, entity) for url, entities in found.items() for entity in entities]
    parts["rare ones too"] = every
    parts |= {f"{kind}, rare ones too": [pair for pair in every if pair[1].kind is kind] for kind in EntityKind}
    for name, pairs in parts.items():
        right = [digest(f"{entity.kind} {entity.name}") in truth[url] for url, entity in pairs if url in truth]
        print(f"  {name}: precision {share(sum(right), len(right))}, distinct {len({entity for _, entity in pairs})}")


def score_guesses(data: Path) -> None:
    """On the names that did not calibrate the guesses, weighted as in a TLD. No URL words come with them."""
    from classify.classifier import SiteClassifier
    from training.names import named_domains, tld_weights

    guess, examples = SiteClassifier.load().guess_from_words, [example for example, _ in named_domains(data, 1)]
    bands = defaultdict(list)
    for example, weight in zip(examples, tld_weights(examples), strict=True):
        category, confidence = guess(example.site.domain, [])
        band = (
            "under 0.5" if confidence < 0.5 else "0.5 or more",
            category if category == "non-agrifood" else "agrifood",
        )
        bands[band].append((weight, confidence, category == example.category))
    for band, rows in sorted(bands.items()):
        weight = sum(row[0] for row in rows)
        said, right = (sum(row[0] * row[column] for row in rows) / weight for column in (1, 2))
        print(f"guesses {band}: {len(rows)} names, mean confidence {said:.2f}, right {right:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ner-model")
    parser.add_argument("--ngrams", action="store_true")
    arguments = parser.parse_args()
    domain_of = {url: domain for domain, urls in halves(arguments.data)["held-out"].items() for url in urls}
    held_out = list(domain_of)
    labelled = read_labels("archive_labels.tsv", held_out)
    annotator = Annotator()

    languages = {url: given.split() for url, (given, _) in labelled.items() if given != "?"}
    score_languages("word frequencies", lambda url: annotator.annotate(url).language, languages)
    if arguments.ngrams:
        score_languages("character n-grams", ngram_detector(annotator), languages)

    truth = {url: entities for url, (_, entities) in labelled.items()}
    listed = {url: set(annotator.annotate(url).entities) for url in held_out}
    score_entities("gazetteers", listed, truth)
    others = {url: entities for url, (_, entities) in read_labels("archive_labels_found.tsv", held_out).items()}
    score_all_found(listed, truth | others, domain_of)
    if arguments.ner_model:
        find, start = model_finder(arguments.ner_model), time.process_time()
        tagged = {url: find(url) for url in truth}  # It is too slow for the unlabelled ones.
        print(f"model: {len(truth) / (time.process_time() - start):.0f} URLs a second")
        score_entities("model", tagged, truth)
        score_entities("both", {url: listed[url] | tagged.get(url, set()) for url in held_out}, truth)
    score_guesses(arguments.data)


if __name__ == "__main__":
    main()
