"""Labels and stored pages, as examples to train on or to score."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import Connection, select

from classify.learning.examples import MAX_LABELS, Example
from classify.nace import section_of
from classify.reading import Reader
from classify.taxonomy import Category, load_categories
from crawler.core.errors import InputError
from crawler.core.site import Site
from registry.core.terminal import warn
from registry.formats.lists import domain_of
from registry.formats.sheets import DOMAIN_HEADINGS, heading, read_table
from registry.review.examples import LabelledSite, training_sites
from registry.store.audits import audited_domains, list_audits
from registry.store.records import CANNOT_TELL, PARKED_LABEL, read_active_sites, read_site
from registry.store.tables.records import records
from registry.store.tables.reports import audit_items

COLUMNS = {
    "domain": DOMAIN_HEADINGS,
    "category": ("label", "categoria", "etichetta", "answer", "class"),
    "secondary": ("also", "secondary category", "categoria secondaria"),
    "sector": ("nace", "section", "sezione", "ateco", "codice ateco"),
}
NO_CATEGORY = (PARKED_LABEL, CANNOT_TELL)


@dataclass(frozen=True)
class TrainingLabel:
    category: str
    secondary: str | None = None
    sector: str | None = None
    weight: float = 1.0  # In an audit, the sites that this one stands for.


def read_labels(
    path: Path, categories: Mapping[str, Category], revision: str | None = "nace2"
) -> dict[str, TrainingLabel]:
    """A category is given by its id or its name. Rows with none, `parked` or `cannot-tell` are passed over.

    A sector is a letter or a code of that revision. With none, sectors are not read.
    """
    ids = {heading(category.name): name for name, category in categories.items()}
    ids |= {heading(name): name for name in (*categories, *NO_CATEGORY)}

    def category_of(cell: str) -> str | None:
        if cell and heading(cell) not in ids:
            raise InputError(f"unknown category {cell[:60]!r}; use one of {', '.join(categories)}")
        return ids[heading(cell)] if cell else None

    found: dict[str, TrainingLabel] = {}
    rows = read_table(path, COLUMNS, required=("domain", "category"), without_header=("domain", "category"))
    for line, row in rows:
        try:
            if (category := category_of(row["category"])) is None or category in NO_CATEGORY:
                continue
            domain, sector = domain_of(row["domain"]), section_of(row["sector"], revision) if revision else None
            if revision and row["sector"] and not sector:
                raise InputError(f"{row['sector'][:60]!r} is no section or code of {revision}")
            earlier = found.setdefault(domain, TrainingLabel(category, category_of(row["secondary"]), sector))
            if earlier.category != category:
                raise InputError(f"{domain} is {category} here, and {earlier.category} above")
            if len(found) > MAX_LABELS:
                raise InputError(f"more than {MAX_LABELS:,} labels")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not found:
        raise InputError(f"{path}: no row has both a domain and a category")
    return found


def audit_labels(connection: Connection) -> dict[str, TrainingLabel]:
    """The answers of the latest audit that has any."""
    audit = next((audit for audit in list_audits(connection) if audit.answered), None)
    if audit is None:
        raise InputError("the store has no audit answers to score on; give --labels")
    items = connection.execute(select(audit_items).where(audit_items.c.audit == audit.id)).all()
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
            examples.append(Example(replace(site, domain=domain), label.category, _owner(site), also, label.sector))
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


def training_examples(connection: Connection, file: Path | None, dictionaries: Path | None) -> list[Example]:
    """Reviewers' labels and the file's, which win. The audit samples stay out, under any of their names."""
    categories = load_categories(dictionaries)
    filed = read_labels(file, categories, None) if file else {}
    reviewed = [item for item in training_sites(connection) if item.domain not in filed]
    labelled = {item.domain: TrainingLabel(item.category) for item in reviewed} | filed
    if not labelled:
        raise InputError("no labels: give --labels, or label some sites outside the audit sample in the review app")
    if unknown := {label.category for label in labelled.values()} - categories.keys():
        raise InputError(f"reviewers used the category {min(unknown)!r}; give the --dictionaries that define it")
    targets = select(records.c.redirects_to).join(audit_items, audit_items.c.domain == records.c.domain)
    audited = audited_domains(connection) | set(filter(None, connection.scalars(targets)))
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
