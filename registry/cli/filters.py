"""The options by which `export` and `search` choose records."""

import functools
from typing import Any

import click

from crawler.core.status import Status
from registry.cli.options import Command, Parsed, dictionaries_option, taxonomy_option
from registry.core.record import ARCHIVE, NIGHT
from registry.core.record_filter import RecordFilter

NIGHT_NUMBER = click.IntRange(1, 10**9)
_SHORTHANDS = ("region", "language", "sector", "industry", "cms")  # Dimensions with an option of their own.


def _group(text: str) -> tuple[str, str]:
    dimension, _, group = map(str.strip, text.partition("="))
    if not (dimension and group):
        raise ValueError(f"{text!r} is not DIMENSION=GROUP, such as region=Toscana")
    return dimension.lower(), group


_OPTIONS = (
    click.option(
        "--status", "statuses", type=click.Choice([s.value for s in Status]), multiple=True, help="Repeatable."
    ),
    taxonomy_option,
    click.option("--category", "categories", multiple=True, help="Only this category; repeatable."),
    click.option("--disagreement", is_flag=True, help="Only the sites on which the two classifiers differ."),
    click.option("--night", type=NIGHT_NUMBER, help="Only the names that this night was the last to try."),
    click.option("--source", type=click.Choice([NIGHT, ARCHIVE]), help="Only the records of nights, or of archives."),
    click.option(
        "--where",
        type=Parsed("dimension=group", _group),
        multiple=True,
        help="Only this group of a dimension that `report --by` takes; repeatable.",
    ),
    *(click.option(f"--{name}", multiple=True, help=f"Short for --where {name}=TEXT.") for name in _SHORTHANDS),
    dictionaries_option,
)


def filter_options(command: Command) -> Command:
    """Give a command the filters as one argument named `wanted`, and `dictionaries`."""

    @functools.wraps(command)
    def with_filter(where: tuple[tuple[str, str], ...], **values: Any) -> Any:
        groups = (*where, *((name, group) for name in _SHORTHANDS for group in values.pop(name)))
        parts, disagreement = ("taxonomy", "statuses", "categories", "night", "source"), values.pop("disagreement")
        wanted = RecordFilter(
            groups=groups, disagreement=disagreement or None, **{name: values.pop(name) for name in parts}
        )
        return command(wanted=wanted, **values)

    decorated: Command = with_filter
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
