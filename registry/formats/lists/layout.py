"""Find a table's header, and the column that holds its domains."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mode

from crawler.core.errors import InputError
from registry.formats.lists.entries import domain_of
from registry.formats.sheets import DOMAIN_HEADINGS, MAX_ROWS_ABOVE_HEADER, Row, find_columns, heading, is_comment

_NAME_HEADINGS = ("name", "nome")  # Of the domain or of its holder, as the cells tell.
_COLUMNS = {
    "domain": (*DOMAIN_HEADINGS, *_NAME_HEADINGS),
    "registrant": (
        *("registrant id", "registrant handle", "id registrante", "registrante", "registrant organization"),
        *("registrant organisation", "registrant org", "registrant name", "assegnatario", "intestatario", "titolare"),
        *("holder", "owner"),
    ),
    "region": ("regione", "registrant region", "regione registrante"),
    "registered_on": (
        *("registration date", "date of registration", "date registered", "registered", "registered at", "created"),
        *("creation date", "create date", "created date", "created on", "created at", "crdate", "data registrazione"),
        *("data di registrazione", "data creazione", "data di creazione", "registrato il", "creato il"),
    ),
    "registrar": (
        *("registrar name", "sponsoring registrar", "current registrar", "nome registrar", "registrar tag"),
        *("registrar id", "registrar handle", "id registrar", "clid", "registratore", "maintainer", "mantainer"),
    ),
}
_DOMAIN_HEADINGS = frozenset(map(heading, _COLUMNS["domain"]))
# A column headed "url" or "host" may be about something else. These cannot be.
_SURE_HEADINGS = frozenset(name for name in _DOMAIN_HEADINGS if "domain" in name or "domini" in name)


@dataclass(frozen=True)
class TableLayout:
    places: dict[str, int]  # Of "domain", and of those other columns that the header names.
    header: Row | None
    width: int  # Filled cells in a usual row.
    share: float  # Of the first rows, those with a domain in its column.


def find_layout(head: Sequence[Row], path: Path) -> TableLayout:
    body = [row for row in head if not is_comment(row[1])]
    width = mode([_filled(cells) for _, cells in reversed(body)] or [1])
    header = _find_header(head, width)
    headings = [heading(cell) for cell in header[1]] if header else []
    rows = [cells for line, cells in body if not header or line > header[0]]
    found: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for cells in rows:
        for place, cell in enumerate(cells):
            if domain := domain_in(cell):
                found[place].append((cell, domain))
                if without_comment(cell) != cell:
                    break  # The rest of the line is the comment's.
    sure = [place for place, name in enumerate(headings) if name in _SURE_HEADINGS]
    sure = sure or [p for p, name in enumerate(headings) if name in _NAME_HEADINGS and 2 * len(found[p]) > len(rows)]
    headed = [place for place, name in enumerate(headings) if name in _DOMAIN_HEADINGS]
    best = max(
        sure or sorted(found) or [0],
        key=lambda place: (not _are_name_servers(found[place]), _variety(found[place]), place in headed),
    )
    if best not in headed and (rival := _rival(found, best)) is not None:
        first, second = sorted((best + 1, rival + 1))
        raise InputError(f"{path}: columns {first} and {second} both hold domains; head the right one `domain`")
    places = find_columns(header[1], _COLUMNS) if header else {}
    places = {name: place for name, place in places.items() if place != best} | {"domain": best}
    return TableLayout(places, header, width, len(found[best]) / max(1, len(rows)))


def without_comment(cell: str) -> str:
    return f" {cell}".replace("\t#", " #").partition(" #")[0].strip()


def domain_in(cell: str) -> str | None:
    try:
        return domain_of(without_comment(cell))
    except InputError:
        return None


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _find_header(head: Sequence[Row], width: int) -> Row | None:
    """Of the rows above the first whole row of data, the one that names the most columns."""
    header, most = None, (1, 0)
    for row in head[: MAX_ROWS_ABOVE_HEADER + 1]:
        cells = row[1]
        if not any(map(domain_in, cells)):
            if (named := (len(find_columns(cells, _COLUMNS)), _filled(cells))) > most:
                header, most = row, named
        elif _filled(cells) >= width:
            break
    return header


def _are_name_servers(found: Sequence[tuple[str, str]]) -> bool:
    """Most are like `ns1.host.it` or `dns.host.it`. An empty column is no better."""
    return 2 * sum("ns" in cell.lower().rpartition(domain)[0] for cell, domain in found) >= len(found)


def _variety(found: Sequence[tuple[str, str]]) -> int:
    """Distinct domains under one TLD. Name servers and registrars repeat, and `m.rossi` has an ending of its own."""
    endings = Counter(domain.rpartition(".")[2] for domain in {domain for _, domain in found})
    return max(endings.values(), default=0)


def _rival(found: dict[int, list[tuple[str, str]]], best: int) -> int | None:
    """Another column that could as well be the list: as many other domains, written bare, with the same endings."""
    chosen = {domain for _, domain in found[best]}
    endings = {domain.rpartition(".")[2] for domain in chosen}
    for place, cells in found.items():
        bare = {domain for cell, domain in cells if cell.lower().removeprefix("www.") == domain}
        if 0 < len(chosen) <= sum(domain.rpartition(".")[2] in endings for domain in bare - chosen):
            return place
    return None
