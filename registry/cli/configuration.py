"""Let every option come from the environment or a TOML file too. The command line wins, then the environment."""

import difflib
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from crawler.core.errors import InputError
from crawler.core.textfile import read_toml
from registry.core.terminal import warn

PREFIX = "TLD_CENSUS_"
AllCommands = Callable[[], Mapping[str, click.Command]]


def _leaves(command: click.Command) -> Iterator[click.Command]:
    if isinstance(command, click.Group):
        for child in command.commands.values():
            yield from _leaves(child)
    else:
        yield command


def _options(command: click.Command) -> dict[str, click.Option]:
    """By the name that users type, without its dashes."""
    options = (param for leaf in _leaves(command) for param in leaf.params if isinstance(param, click.Option))
    return {max(option.opts, key=len).lstrip("-"): option for option in options if option.expose_value}


def _variable(key: str) -> str:
    return PREFIX + key.upper().replace("-", "_")


def _nearest(key: str, known: set[str]) -> str:
    return difflib.get_close_matches(key, sorted(known), 1, 0.0)[0]


def warn_of_unknown_variables(all_commands: AllCommands) -> None:
    """Not an error, since container runtimes add variables that start with a service's name."""
    if given := {name for name in os.environ if name.startswith(PREFIX)}:
        known = {_variable(key) for command in all_commands().values() for key in ("config", *_options(command))}
        for name in sorted(given - known):
            warn(f"{name} is no option, and is ignored; did you mean {_nearest(name, known)}?")


def make_configurable(command: click.Command, name: str, all_commands: AllCommands) -> None:
    def load(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
        if path:
            ctx.default_map = _defaults(path, name, _options(ctx.command), all_commands())

    for leaf in _leaves(command):
        if any(param.name == "config" for param in leaf.params):
            continue
        for key, option in _options(leaf).items():
            option.envvar = option.envvar or _variable(key)
        leaf.params.append(
            click.Option(
                ["--config"],
                type=click.Path(dir_okay=False, path_type=Path),
                envvar=_variable("config"),
                is_eager=True,
                expose_value=False,
                callback=load,
                help="A TOML file of options.",
            )
        )


def _defaults(
    path: Path, name: str, options: Mapping[str, click.Option], commands: Mapping[str, click.Command]
) -> dict[str, Any]:
    """Keys at the top serve every command that has them. A table named after a command serves it alone."""
    settings = _spelt_alike(path, read_toml(path))
    tables = {key: _spelt_alike(path, settings.pop(key)) for key in list(settings) if isinstance(settings[key], dict)}
    _check(path, "key", settings, {key for command in commands.values() for key in _options(command)})
    _check(path, "table", tables, set(commands))
    for table, values in tables.items():
        _check(path, f"[{table}] key", values, set(_options(commands[table])))
    chosen = {**settings, **tables.get(name, {})}
    return {str(options[key].name): _value(path, key, options[key], chosen[key]) for key in chosen if key in options}


def _spelt_alike(path: Path, table: Mapping[str, Any]) -> dict[str, Any]:
    found = {}
    for spelling, value in table.items():
        if (key := spelling.lower().replace("_", "-")) in found:
            raise InputError(f"{path}: '{key[:80]}' is given twice")
        found[key] = value
    return found


def _check(path: Path, kind: str, found: Mapping[str, Any], known: set[str]) -> None:
    for key in found:
        if key not in known:
            raise InputError(f"{path}: unknown {kind} '{key[:80]}'; did you mean '{_nearest(key[:80], known)}'?")


def _value(path: Path, key: str, option: click.Option, value: Any) -> Any:
    if isinstance(value, list) and not option.multiple:
        raise InputError(f"{path}: '{key}' takes one value, not a list")
    items = value if isinstance(value, list) else [value]
    texts = [str(item) for item in items]
    if any(isinstance(item, dict | list) for item in items) or any("\0" in text for text in texts):
        raise InputError(f"{path}: '{key}' takes text, a number, true or false")
    if isinstance(option.type, click.Choice):
        texts = [text.lower() for text in texts]
    if isinstance(option.type, click.Path) or key == "db":
        texts = [text if "://" in text or text == "-" else _beside(path, text) for text in texts]
    for text in texts:
        try:
            option.type.convert(text, option, None)
        except click.BadParameter as error:
            raise InputError(f"{path}: '{key}': {error.message}") from error
    return texts if option.multiple else texts[0]


def _beside(path: Path, text: str) -> str:
    """A timer starts in any folder, so paths are taken from the file's."""
    return str(path.parent / os.path.expanduser(text))  # noqa: PTH111  Path's own fails on an unknown user.
