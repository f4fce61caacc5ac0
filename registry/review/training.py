"""Turn labels and stored pages into examples to train on or to score."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import Connection

from classify.learning.examples import MAX_LABELS, Example
from classify.nace import AmbiguousCodeError, sections_of
from classify.reading import Reader
from classify.taxonomy import load_taxonomies
from crawler.core.errors import InputError
from crawler.core.site import Site
from registry.core.terminal import warn
from registry.review.answers import Choices, load_choices
from registry.review.label_files import read_label_rows
from registry.store.audits import list_audits, read_audit_items
from registry.store.labels import NO_CATEGORY, LabelledSite, audited_names, training_sites
from registry.store.records import read_active_sites, read_site
from registry.store.taxonomies import topic_names


@dataclass(frozen=True)
class TrainingLabel:
    category: str
    secondary: str | None = None
    sector: str | None = None
    weight: float = 1.0  # In an audit, the sites that this one stands for.


def trainable_choices(connection: Connection, taxonomy: str, dictionaries: Path | None) -> Choices:
    """The choices of a taxonomy whose word lists are at hand."""
    choices = load_choices(connection, taxonomy, dictionaries)
    if taxonomy in topic_names(connection):
        raise InputError(f"{taxonomy} is a topic, which learns by itself: see `tld-census topic --help`")
    if taxonomy not in load_taxonomies(dictionaries):
        raise InputError(f"give the --dictionaries that define {taxonomy}")
    return choices


def read_training_labels(path: Path, choices: Choices, revision: str | None = "nace2") -> dict[str, TrainingLabel]:
    """Read a label file, without its `parked` and `cannot-tell` rows.

    A sector is a letter or a code of that revision. With no revision, sectors are not read.
    """

    def convert(row: Mapping[str, str]) -> TrainingLabel:
        secondary = choices.answer(row["secondary"]).label if row["secondary"] else None
        return TrainingLabel(row["label"], secondary, (row["sector"] or row["code"] or None) if revision else None)

    rows = read_label_rows(path, choices, convert, MAX_LABELS)
    if not (found := {domain: label for domain, label in rows.items() if label.category not in NO_CATEGORY}):
        raise InputError(f"{path}: no row has both a domain and a category")
    try:  # The codes are converted together, since the others show whether one has lost a leading zero.
        sections = sections_of({label.sector for label in found.values() if label.sector}, revision)
    except AmbiguousCodeError as error:
        raise InputError(f"{path}: {error}") from None
    for domain, label in found.items():
        if label.sector:
            if not sections[label.sector]:
                raise InputError(f"{path}, {domain}: {label.sector[:60]!r} is no section or code of {revision}")
            found[domain] = TrainingLabel(label.category, label.secondary, sections[label.sector])
    return found


def audit_labels(connection: Connection, taxonomy: str) -> dict[str, TrainingLabel]:
    """The answers of the taxonomy's latest audit that has any, each weighted by the sites that it stands for."""
    audit = next((audit for audit in list_audits(connection) if audit.answered and audit.taxonomy == taxonomy), None)
    if audit is None:
        raise InputError(f"the store has no audit answers in {taxonomy} to score on; give --labels")
    items = read_audit_items(connection, audit.id)
    drawn = Counter(item.stratum for item in items)
    answered = Counter(item.stratum for item in items if item.answer)
    return {
        item.domain: TrainingLabel(
            item.answer, None, item.sector, drawn[item.stratum] / answered[item.stratum] / item.probability
        )
        for item in items
        if item.answer and item.answer not in NO_CATEGORY
    }


def examples_of(
    connection: Connection, labelled: Mapping[str, TrainingLabel], kept: Iterable[LabelledSite] = ()
) -> list[Example]:
    """Each label with the text that it was given on, where that was `kept`, or else with the latest."""
    texts = {item.domain: item.site for item in kept}
    examples, missing = [], []
    for domain, label in sorted(labelled.items()):
        if (site := texts.get(domain) or read_site(connection, domain)) and site.pages:
            also = (label.secondary,) if label.secondary else ()
            named = replace(site, domain=domain)
            examples.append(Example(named, label.category, _owner(site), also, label.sector, weight=label.weight))
        else:
            missing.append(domain)
    if not examples:
        raise InputError("no labelled domain has stored pages; crawl those domains into this store first")
    if missing:
        count = f"{len(missing):,} of {len(labelled):,}"
        warn(f"left out, with no stored pages: {count} labelled domains, such as {missing[0]}")
    return examples


def _owner(site: Site) -> str:
    return site.facts.vat_number or site.redirects_to or site.domain


def training_examples(connection: Connection, file: Path | None, choices: Choices) -> list[Example]:
    """Reviewers' labels and the file's, which win. The taxonomy's audit samples stay out, under any of their names."""
    filed = read_training_labels(file, choices, None) if file else {}
    reviewed = [item for item in training_sites(connection, choices.taxonomy.id) if item.domain not in filed]
    labelled = {item.domain: TrainingLabel(item.category) for item in reviewed} | filed
    if not labelled:
        raise InputError("no labels: give --labels, or label some sites outside the audit sample in the review app")
    if unknown := {label.category for label in labelled.values()} - choices.categories.keys():
        raise InputError(f"reviewers used the category {min(unknown)!r}; give the --dictionaries that define it")
    audited = audited_names(connection, choices.taxonomy.id)
    examples = examples_of(connection, labelled, reviewed)
    kept = [example for example in examples if not {example.site.domain, example.site.redirects_to} & audited]
    if not kept:
        raise InputError("every label belongs to an audit sample, which is kept for scoring")
    if len(kept) < len(examples):
        warn(f"kept for scoring, as part of an audit sample: {len(examples) - len(kept):,} of the labelled sites")
    return kept


def crawled_text(connection: Connection, reader: Reader) -> Iterator[list[int]]:
    """Every active site's words, as a stream."""
    return (reader.read(site).content_words() for site in read_active_sites(connection))
