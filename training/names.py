"""Calibrates the guesses made from a name and URL words alone."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from classify import combining
from classify.arrays import Array
from classify.classifier import SiteClassifier
from classify.combining import Coefficients
from classify.learning.calibration import fit_two_stages
from classify.learning.examples import Example, fold_of
from classify.taxonomy import AGRIFOOD, NON_AGRIFOOD
from crawler.core.site import Site
from crawler.core.status import Reason
from training.sources import rows

AGRIFOOD_SHARE = 0.1  # Assumed of a zone. The samples have far more.
MAX_PER_CATEGORY = 300
Named = tuple[Example, list[str]]


def named_domains(data: Path | None, half: int) -> list[Named]:
    """One half of the labelled names: 0 calibrates, and 1 is kept for scoring."""
    found: dict[str, dict[str, Named]] = {}
    for name in ("brands", "wineries"):
        for row in rows(data, f"names/{name}"):
            owner = row["domain"].partition(".")[0]
            if row["label"] and fold_of(owner, 2, 0) == half:
                example = Example(Site(row["domain"], Reason.URLS_ONLY), row["label"], owner)
                found.setdefault(row["label"], {})[owner] = (example, [])
    return [
        named
        for label, by_owner in found.items()
        for named in list(by_owner.values())[: None if label == NON_AGRIFOOD else MAX_PER_CATEGORY]
    ]


def url_words(example: Example) -> Named:
    """What an index of URLs would hold of a site."""
    inside = f"http://{example.site.domain}/"
    urls = {link.url for page in example.site.pages for link in page.links if link.url.startswith(inside)}
    paths = (re.sub(r"\.\w+$", "", url.removeprefix(inside)) for url in sorted(urls)[:100])
    return example, [word for path in paths for word in re.findall("[a-z]{3,}", path.lower())]


def tld_weights(examples: Sequence[Example]) -> Array:
    """Weights that make the examples as rarely agrifood as a zone is."""
    agrifood = np.array([example.category != NON_AGRIFOOD for example in examples])
    share = float(agrifood.mean())
    return np.where(agrifood, AGRIFOOD_SHARE / share, (1 - AGRIFOOD_SHARE) / (1 - share))


def calibrate_guesses(classifier: SiteClassifier, names: Sequence[Named], sites: Sequence[Named]) -> Coefficients:
    """The classifier must not have learnt from these sites. Without names, a guess is judged as a reading is."""
    if len({example.category == NON_AGRIFOOD for example, _ in names}) < 2:
        fitted = classifier.models[AGRIFOOD].coefficients
        return {"guess_gate": fitted["final_gate"], "guess_choice": fitted["final_choice"]}
    signals = [classifier.signals_from_words(example.site.domain, words) for example, words in (*names, *sites)]
    bare, whole = [example for example, _ in names], [example for example, _ in sites]
    weights = tld_weights(bare)
    if whole:
        weights = np.concatenate([weights, tld_weights(whole) * len(bare) / len(whole) / 3])
    first_stage, choice = fit_two_stages(
        bare + whole, signals, weights, combining.final_first_stage, combining.final_choice
    )
    return {"guess_gate": first_stage, "guess_choice": choice}
