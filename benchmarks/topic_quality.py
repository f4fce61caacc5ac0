"""How well topics are found from a few words and fifty labels, in process, by a labeller who never errs.

python benchmarks/topic_quality.py DATA [development|held-out]

The learner's constants were chosen on the development topics. The held-out ones played no part in that.
"""

import gzip
import html
import json
import re
import sys
from functools import cache
from pathlib import Path
from statistics import mean

import numpy as np

from classify.learning.examples import corpus
from classify.profiles import profile_of
from classify.taxonomy import ACTIVITY, load_taxonomies
from classify.topics.learner import Pool, TopicLearner
from crawler.core.site import Block, Page, Site
from crawler.core.status import Reason
from registry.topics.profiles import description_profile, shipped_reader

ROUNDS, SIZE = 5, 10
# By text: each topic's description, and the label that its documents have.
TOPICS = {
    "development": {
        "places": {
            "musei e pinacoteche": "musei e pinacoteche",
            "giardini pubblici e ville comunali": "giardini pubblici e ville comunali",
            "teatri storici": "teatri storici",
            "torri": "Torri",
            "chiese ipogee": "Chiese ipogee",
            "parchi gioco": "Parchi gioco",
            "palazzi storici e architetture di pregio": "Palazzi storici e architetture di pregio",
        },
        "corpus": {
            "cantine e vino": "wine",
            "pesca e prodotti ittici": "fishing",
            "ospedali medici e sanità": "Q",
            "birra e bevande": "beverages",
        },
        "ateco": {"istruzione e corsi": "85", "coltivazioni e allevamento": "01", "ristorazione": "56"},
        "wikipedia": {
            "Nikola Tesla": "1203-1294",
            "sistema immunitario": "829-876",
            "macchine a vapore": "1599-1644",
            "programma spaziale Apollo": "144-199",
            "Varsavia": "1912-1960",
        },
    },
    "held-out": {
        "places": {"spiagge": "spiagge", "aree archeologiche": "aree archeologiche", "castelli": "castelli"},
        "corpus": {
            "olio di oliva e frantoi": "oil",
            "caseifici e formaggi": "dairy",
            "panifici e pastifici": "pasta-bread",
            "banche e assicurazioni": "K",
        },
        "ateco": {"assistenza sanitaria": "86", "industrie alimentari": "10", "noleggio": "77"},
        "wikipedia": {
            "Martin Lutero": "1052-1149",
            "cloroplasti": "222-284",
            "Kenya": "999-1051",
            "disuguaglianza economica": "475-518",
            "chiesa metodista": "1740-1791",
        },
    },
}


def rows(path: Path) -> list[dict]:
    with gzip.open(path) as lines:
        return list(map(json.loads, lines))


def site(title: str, text: str, heading: bool = False) -> Site:
    blocks = (*[Block(title, heading=1)] * heading, *(Block(line) for line in text.splitlines() if line.strip()))
    return Site(
        "sito0.it", Reason.READ, (Page("http://sito0.it/", title, "it", blocks=blocks, words=len(text.split())),)
    )


def documents(data: Path, text: str) -> list[tuple[Site, set[str]]]:
    """Each document of a text, with its labels."""
    if text == "corpus":  # Model-written, in several languages.
        activities = load_taxonomies()[ACTIVITY].categories
        return [
            (it.site, {it.category, activities[it.activity].sector if it.activity else it.sector}) for it in corpus()
        ]
    if text == "ateco":  # The official notes, by division.
        notes = rows(data / "text/ateco.jsonl.gz")
        notes = [row for row in notes if row["scheme"] == "ATECO2025" and len(row["orig_label"]) > 4]
        return [(site(r["title"], r["includes"]), {r["orig_label"][:2]}) for r in notes if len(r["includes"]) > 60]
    if text == "wikipedia":  # Paragraphs. Those of one article stand together, so a range of rows is a label.
        spans = [span for split in TOPICS.values() for span in split[text].values()]
        ranges = {span: range(int(span.split("-")[0]), int(span.split("-")[1]) + 1) for span in spans}
        paragraphs = [row["text"] for row in rows(data / "text/italian.jsonl.gz") if "squad" in row["source"]]
        return [(site("", it), {span for span in spans if n in ranges[span]}) for n, it in enumerate(paragraphs)]
    found = []
    for row in rows(data / "places.jsonl.gz"):
        title, *paragraphs = map(html.unescape, re.findall("<(?:title|p)>(.*?)</", row["pages"]["/"], re.DOTALL))
        found.append((site(title, "\n".join(paragraphs), heading=True), {row["topic"], row["orig_label"]}))
    return found


@cache
def profiles(data: Path, text: str) -> list[tuple[bytes, set[str]]]:
    return [(profile_of(shipped_reader().read(document)), labels) for document, labels in documents(data, text)]


def learn(packed: list[bytes], truth: np.ndarray, description: str):
    """After each round: the true F1, and what the learner says of itself."""
    labelled: list[int] = []
    for _ in range(ROUNDS + 1):
        rest = [number for number in range(len(packed)) if number not in labelled]
        examples, pool = [(packed[n], truth[n]) for n in labelled], Pool([packed[n] for n in rest])
        learner = TopicLearner(description_profile(description, "it")[0], examples, pool, shipped_reader().lexicon)
        found = truth.copy()
        found[rest] = learner.scores > 0
        yield 2 * (found & truth).sum() / (found.sum() + truth.sum()), learner.progress()
        labelled += [rest[place] for place in learner.choose(SIZE)]


def main(data: Path, split: str = "development") -> None:
    for text, topics in TOPICS[split].items():
        packed, labels = zip(*profiles(data, text), strict=True)
        scores = []
        for description, label in topics.items():
            rounds = list(learn(list(packed), np.array([label in some for some in labels]), description))
            scores.append(rounds[-1][0])
            said = " ".join(f"{f1:.2f} ({it.f1 or 0:.2f}{'*' * it.is_stable})" for f1, it in rounds)
            print(f"  {description:42} {said}")
        print(f"{text}: mean F1 {mean(scores):.3f}", flush=True)
    print("After each round: the true F1, in brackets the learner's guess, and * where it says to stop.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
