"""Read and write files of labels. `labels import`, `audit import`, `train` and `evaluate` share the one reader."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO, TypeVar

from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.clock import stamp
from crawler.core.errors import InputError
from registry.core.terminal import plain
from registry.formats.export.spreadsheet import SheetWriter
from registry.formats.lists import domain_of
from registry.formats.sheets import DOMAIN_HEADINGS, heading, read_table
from registry.review.answers import Choices
from registry.review.labels import Label
from registry.store.labels import StoredLabel, list_labels

T = TypeVar("T")

FIELDS = ("domain", "label", "sector", "by", "at", "note", "source", "outdated")
MAX_ROWS, MAX_BY = 200_000, 130
_COLUMNS = {
    "domain": DOMAIN_HEADINGS,
    "label": ("category", "categoria", "etichetta", "answer", "class"),
    "secondary": ("also", "secondary category", "categoria secondaria"),
    "sector": ("nace", "section", "sezione", "settore"),
    "code": ("ateco", "codice ateco"),
    "by": ("labelled by", "labeled by", "answered by", "reviewer", "revisore"),
    "at": ("labelled at", "labeled at", "answered at", "date", "data"),
    "note": ("notes", "comment", "nota"),
    "outdated": (),
}
_YES, _NO = {"true", "yes", "1", "vero", "si", "wahr", "vrai"}, {"", "false", "no", "0", "falso", "falsch", "faux"}
# The apostrophe that the export puts before a formula's sign.
_FORMULA_GUARD = re.compile(r"(^|[,;])'(?=[\s\"]{0,200}[=+\-@＝＋－＠])")


def label_fields(label: StoredLabel) -> dict[str, str | bool | None]:
    """A label as exported. A sector that nobody chose stays out, or it could be scored as a person's."""
    sector = label.sector if label.sector_chosen else None
    values = (label.domain, label.label, sector, label.labelled_by, label.labelled_at, label.note, label.source)
    return dict(zip(FIELDS, (*values, label.outdated), strict=True))


def export_labels(connection: Connection, taxonomy: str, file: TextIO, separator: str = ",") -> None:
    sheet = SheetWriter(file, separator)
    sheet.write(FIELDS)
    for label in list_labels(connection, taxonomy):
        sheet.write(label_fields(label).values())


def read_label_rows(
    path: Path, choices: Choices, convert: Callable[[Mapping[str, str]], T], limit: int = MAX_ROWS
) -> dict[str, T]:
    """Read a label file, and return each domain's row as `convert` makes it from the cells.

    Rows with no label, and those marked outdated, are skipped. A label may be written as its id or its name, and
    `convert` gets the id. Its column may also be headed by the taxonomy's id.
    """
    ids = {heading(choice.name): id_ for id_, choice in choices.labels.items()}
    ids |= {heading(id_): id_ for id_ in choices.labels}
    found: dict[str, tuple[str, T]] = {}
    own_heading = () if choices.taxonomy.id == DEFAULT_TAXONOMY else (choices.taxonomy.id,)
    columns = _COLUMNS | {"label": (*own_heading, *_COLUMNS["label"])}
    for line, row in read_table(path, columns, required=("domain", "label"), without_header=("domain", "label")):
        try:
            if not row["label"] or _is_true(row["outdated"]):
                continue
            label = choices.answer(ids.get(heading(row["label"]), row["label"])).label
            cells = row | {"label": label, "secondary": ids.get(heading(row["secondary"]), row["secondary"])}
            domain = domain_of(row["domain"])
            earlier, _ = found.setdefault(domain, (label, convert(cells)))
            if earlier != label:
                raise InputError(f"{domain} is {label} here, and {earlier} above")
            if len(found) > limit:
                raise InputError(f"more than {limit:,} labels")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not found:
        raise InputError(f"{path}: no row has both a domain and a label")
    return {domain: converted for domain, (_, converted) in found.items()}


def read_label_file(path: Path, choices: Choices, *, by: str, at: str, source: str = "import") -> dict[str, Label]:
    """Read the labels to import. `by` and `at` serve the rows that have none."""

    def convert(row: Mapping[str, str]) -> Label:
        answer = choices.answer(row["label"], row["sector"].upper(), _FORMULA_GUARD.sub(r"\1", row["note"]))
        if len(who := " ".join(plain(row["by"] or by).split())) > MAX_BY:
            raise InputError(f"a labeller's name has up to {MAX_BY} characters")
        return Label(answer, who, _time(row["at"]) or at, source)

    return read_label_rows(path, choices, convert)


def _is_true(cell: str) -> bool:
    if heading(cell) not in _YES | _NO:
        raise InputError(f"outdated is true or false, not {cell[:60]!r}")
    return heading(cell) in _YES


def _time(cell: str) -> str | None:
    """A time with no zone is in UTC."""
    if not cell:
        return None
    try:
        moment = datetime.fromisoformat(cell.upper().replace("/", "-"))
        return stamp((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
    except (ValueError, OverflowError):
        raise InputError(f"{cell[:60]!r} is not a date written as 2026-03-01 or 2026-03-01T09:30:00Z") from None
