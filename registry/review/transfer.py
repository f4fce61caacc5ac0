"""Labels as CSV, out and in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO

from sqlalchemy import Connection, Row, select

from crawler.core.clock import stamp
from crawler.core.errors import InputError
from crawler.core.status import Status
from registry.core.terminal import plain
from registry.formats.export.spreadsheet import SheetWriter
from registry.formats.lists import domain_of
from registry.formats.sheets import DOMAIN_HEADINGS, heading, read_table
from registry.review.answers import Choices
from registry.review.decisions import give_label
from registry.review.labels import Label, labels_query
from registry.review.locking import reviewing
from registry.store import Store
from registry.store.records import CANNOT_TELL, PARKED_LABEL
from registry.store.tables.records import labels, records

FIELDS = ("domain", "label", "sector", "by", "at", "note", "source", "outdated")
MAX_ROWS, MAX_BY = 200_000, 130
_AT_ONCE = 100  # So that reviewers and a night can write in between.
_COLUMNS = {
    "domain": DOMAIN_HEADINGS,
    "label": ("category", "categoria", "etichetta", "answer", "class"),
    "sector": ("nace", "section", "sezione", "settore"),
    "by": ("labelled by", "labeled by", "reviewer", "revisore"),
    "at": ("labelled at", "labeled at", "date", "data"),
    "note": ("notes", "comment", "nota"),
    "outdated": (),
}
_YES, _NO = {"true", "yes", "1", "vero", "si", "wahr", "vrai"}, {"", "false", "no", "0", "falso", "falsch", "faux"}
_FORMULA_GUARD = re.compile(
    r"(^|[,;])'(?=[\s\"]{0,200}[=+\-@＝＋－＠])"
)  # What the export put before a formula's sign.


def label_fields(row: Row[Any]) -> dict[str, Any]:
    """Of a row of `labels_query`. A sector that nobody chose stays out, or it could be scored as a person's."""
    sector = row.sector if row.sector_chosen else None
    values = (row.domain, row.label, sector, row.labelled_by, row.labelled_at, row.note, row.source, row.outdated)
    return dict(zip(FIELDS, values, strict=True))


def export_labels(connection: Connection, file: TextIO, separator: str = ",") -> None:
    sheet = SheetWriter(file, separator)
    sheet.write(FIELDS)
    with connection.execute(labels_query().execution_options(yield_per=1000)) as rows:
        for row in rows:
            sheet.write(label_fields(row).values())


@dataclass
class Imported:
    """The file's names, by what became of them."""

    labelled: list[str] = field(default_factory=list)
    same: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # They have another label, which stays.
    unknown: list[str] = field(default_factory=list)
    # Among the labelled:
    without_site: list[str] = field(default_factory=list)
    unparked: list[str] = field(default_factory=list)


def read_label_file(path: Path, choices: Choices, *, by: str, at: str) -> dict[str, Label]:
    """`by` and `at` serve the rows that have none. Rows with no label, or an outdated one, are passed over."""
    ids = {heading(text): choice.id for choice in choices.labels.values() for text in (choice.name, choice.id)}
    found: dict[str, Label] = {}
    for line, row in read_table(path, _COLUMNS, required=("domain", "label"), without_header=("domain", "label")):
        try:
            if not row["label"] or _is_true(row["outdated"]):
                continue
            note = _FORMULA_GUARD.sub(r"\1", row["note"])
            answer = choices.answer(ids.get(heading(row["label"]), row["label"]), row["sector"].upper(), note)
            if len(who := " ".join(plain(row["by"] or by).split())) > MAX_BY:
                raise InputError(f"a labeller's name has up to {MAX_BY} characters")
            domain = domain_of(row["domain"])
            earlier = found.setdefault(domain, Label(answer, who, _time(row["at"]) or at, "import")).answer
            if earlier.label != answer.label:
                raise InputError(f"{domain} is {answer.label} here, and {earlier.label} above")
            if len(found) > MAX_ROWS:
                raise InputError(f"more than {MAX_ROWS:,} labels")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not found:
        raise InputError(f"{path}: no row has both a domain and a label")
    return found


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


def import_labels(store: Store, given: Mapping[str, Label], *, replace: bool) -> Imported:
    """A label covers its site's other names too, unless the file names them, or their own label is to stay."""
    imported, names = Imported(), list(given)
    for start in range(0, len(names), _AT_ONCE):
        some = names[start : start + _AT_ONCE]
        with reviewing(store) as connection:
            known = dict[str, str](
                connection.execute(select(*records.c["domain", "status"]).where(records.c.domain.in_(some))).all()
            )
            standing = connection.execute(labels_query().where(labels.c.domain.in_(some), ~labels.c.outdated))
            before = {row.domain: label_fields(row) for row in standing}
            spared = _Spared(connection, given, replace)
            for domain in some:
                answer, old = given[domain].answer, before.get(domain)
                if domain not in known:
                    imported.unknown.append(domain)
                elif old and old["label"] == answer.label and answer.sector in (None, old["sector"]):
                    imported.same.append(domain)
                elif old and not replace:
                    imported.kept.append(domain)
                else:
                    give_label(connection, domain, given[domain], sparing=spared)
                    imported.labelled.append(domain)
                    if known[domain] not in (Status.ACTIVE, Status.PARKED):
                        imported.without_site.append(domain)
                    elif known[domain] == Status.PARKED and answer.label not in (PARKED_LABEL, CANNOT_TELL):
                        imported.unparked.append(domain)
    return imported


@dataclass(frozen=True)
class _Spared:
    connection: Connection
    given: Mapping[str, Label]
    replace: bool

    def __contains__(self, domain: object) -> bool:
        standing = select(labels.c.domain).where(labels.c.domain == domain, ~labels.c.outdated)
        return domain in self.given or not (self.replace or self.connection.scalar(standing) is None)
