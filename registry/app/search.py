"""Find domains, a page at a time, in the order of their names."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, or_, select

from crawler.core.errors import InputError
from crawler.core.names import normalise
from crawler.core.status import Status
from registry.app import forms
from registry.core.record import ARCHIVE, NIGHT
from registry.review.answers import Choices
from registry.store.records import current
from registry.store.tables.records import labels, records

PARAMETERS = (
    *("q", "status", "category", "sector", "language", "region", "source", "disagreement", "labelled"),
    *("after", "limit"),
)
PAGE, MAX_PAGE = 50, 500
NEARBY = 20_000  # Names that are tried in order before the whole table is.
_name = current.c
FIELDS = (
    *("domain", "status", "reason", "title", "language", "redirects_to", "category", "sector", "confidence"),
    *("caveat", "agreement", "region", "source", "seen_at", "labelled_by"),
)


@dataclass(frozen=True)
class ResultPage:
    rows: Sequence[Row[Any]]
    next: str | None  # The `after` of the next page.


def conditions_of(query: forms.Values, choices: Choices) -> list[ColumnElement[bool]]:
    equal = {
        "status": forms.one_of(query, "status", [status.value for status in Status]),
        "category": forms.one_of(query, "category", choices.categories),
        "sector": forms.one_of(query, "sector", choices.sectors),
        "source": forms.one_of(query, "source", (NIGHT, ARCHIVE)),
        "language": (forms.text(query, "language") or "").lower(),
    }
    conditions: list[ColumnElement[bool]] = [_name[name] == value for name, value in equal.items() if value]
    if words := forms.text(query, "q"):
        conditions.append(_matching(words))
    if region := forms.text(query, "region"):  # The site's own: the list's is the registrant's, and private.
        conditions.append(func.lower(_name.region) == func.lower(region))
    if (differ := forms.yes_or_no(query, "disagreement")) is not None:
        conditions.append(~_name.agreement if differ else _name.agreement.is_not(False))
    if (labelled := forms.yes_or_no(query, "labelled")) is not None:
        has_label = [_name.domain.in_(select(labels.c.domain)), _name.label.is_not(None)]
        conditions += has_label if labelled else [_name.label.is_(None)]
    return conditions


def _matching(words: str) -> ColumnElement[bool]:
    name = words.lower()
    with suppress(InputError):
        name = normalise(words).removeprefix("www.")
    # SQLite folds only ASCII letters, so an accented word is also tried in small letters and in capitals.
    spellings = [words] if words.isascii() else sorted({words, words.lower(), words.upper()})
    in_title = (_name.title.icontains(word, autoescape=True) for word in spellings)
    return or_(_name.domain.contains(name, autoescape=True), *in_title)


def search(connection: Connection, conditions: Sequence[ColumnElement[bool]], after: str, limit: int) -> ResultPage:
    """What is common is found among the next names at once. For the rest, the table is read in its own order,
    which is several times quicker than following the index of names to the end.
    """
    following = select(records.c.domain).where(records.c.domain > after).order_by(records.c.domain)
    edge = connection.scalar(following.offset(NEARBY).limit(1))
    query = select(*_name[FIELDS]).where(*conditions).limit(limit + 1)
    near = query.where(_name.domain > after).order_by(_name.domain)
    rows = list(connection.execute(near.where(_name.domain < edge) if edge else near))
    if edge and len(rows) <= limit:
        unindexed = _name.domain + ""
        rows += connection.execute(query.where(unindexed >= edge).order_by(unindexed))
    return ResultPage(rows[:limit], rows[limit - 1].domain if len(rows) > limit else None)


def paging(query: forms.Values) -> tuple[str, int]:
    return forms.text(query, "after") or "", forms.number(query, "limit", 1, MAX_PAGE) or PAGE
