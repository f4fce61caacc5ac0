"""Read the values of a query or a form, and refuse a wrong one by name."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from aiohttp import web

from crawler.core.errors import InputError
from registry.core.terminal import plain

Values = Mapping[str, Any]
MAX_TEXT, MAX_NUMBER = 2000, 10**9
_DECIMAL = re.compile(r"[0-9]{0,9}[.,]?[0-9]{1,9}")


def _checked(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_TEXT:
        raise InputError(f"{name} is text of up to {MAX_TEXT:,} characters")
    return plain(value).strip()


def query(request: web.Request, *names: str, repeatable: Collection[str] = ()) -> Values:
    """The request's query, which may hold only these parameters. A mistyped filter would otherwise look right."""
    for name in request.query:
        if name not in names:
            near = "".join(f"did you mean {one}? It" for one in get_close_matches(name[:60], names, 1)) or "it"
            raise InputError(f"no parameter {name[:60]!r} at this address; {near} takes {', '.join(names) or 'none'}")
        if name not in repeatable and len(request.query.getall(name)) > 1:
            raise InputError(f"{name} takes one value")
    return request.query


def text(values: Values, name: str) -> str | None:
    return _checked(name, values.get(name, "")) or None


def texts(request: web.Request, name: str) -> tuple[str, ...]:
    return tuple(filter(None, (_checked(name, value) for value in request.query.getall(name, ()))))


def number(values: Values, name: str, least: int = 0, most: int = MAX_NUMBER) -> int | None:
    if (given := text(values, name)) is None:
        return None
    if not (given.isascii() and given.isdecimal() and least <= int(given) <= most):
        raise InputError(f"{name} is a whole number from {least:,} to {most:,}")
    return int(given)


def decimal(values: Values, name: str, most: float) -> float | None:
    """A number above 0, with a decimal point or comma."""
    if (given := text(values, name)) is None:
        return None
    if not (_DECIMAL.fullmatch(given) and 0 < (found := float(given.replace(",", "."))) <= most):
        raise InputError(f"{name} is a number above 0, up to {most:g}")
    return found


def one_of(values: Values, name: str, allowed: Collection[str]) -> str | None:
    if (given := text(values, name)) is not None and given not in allowed:
        raise InputError(f"{name} is one of {', '.join(allowed)}; not {given[:60]!r}")
    return given


def yes_or_no(values: Values, name: str) -> bool | None:
    return None if (given := one_of(values, name, ("true", "false"))) is None else given == "true"


def flag(values: Values, name: str) -> bool:
    return bool(yes_or_no(values, name))
