"""Read the values of a query or a form, and refuse a wrong one by name."""

from collections.abc import Collection, Mapping
from typing import Any

from aiohttp import web

from crawler.core.errors import InputError
from registry.core.terminal import plain

Values = Mapping[str, Any]
MAX_TEXT, MAX_NUMBER = 2000, 10**9


def _checked(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_TEXT:
        raise InputError(f"{name} is text of up to {MAX_TEXT:,} characters")
    return plain(value).strip()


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


def one_of(values: Values, name: str, allowed: Collection[str]) -> str | None:
    if (given := text(values, name)) is not None and given not in allowed:
        raise InputError(f"{name} is one of {', '.join(allowed)}; not {given[:60]!r}")
    return given


def flag(values: Values, name: str) -> bool:
    return one_of(values, name, ("true", "false")) == "true"
