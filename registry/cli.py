"""The two entry points. They find the commands, and turn each failure into one line and an exit status."""

import importlib
import os
import pkgutil
import sys
from typing import NoReturn

import click

from dictionaries.errors import CensusError, InputError
from registry import commands
from registry.terminal import plain


class Commands(click.Group):
    """Imports a command's module only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=Commands)
@click.version_option(package_name="tld-census")
def tld_census() -> None:
    """Crawl a top-level domain every night, and report what its names are used for.

    \b
    Example:
      tld-census demo
    """


def _fail(message: str, status: int) -> NoReturn:
    print(f"error: {plain(message)}", file=sys.stderr)
    sys.exit(status)


def _run(command: click.Command, name: str) -> NoReturn:
    # Workers are processes. Thread pools in the numeric libraries would only spin beside them.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    try:
        status = command.main(prog_name=name, standalone_mode=False, help_option_names=["-h", "--help"])
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _fail("interrupted", 1)
    except CensusError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    sys.exit(status if isinstance(status, int) else 0)


def main() -> NoReturn:
    _run(tld_census, "tld-census")


def classify_domain() -> NoReturn:
    _run(importlib.import_module(f"{commands.__name__}.classify_domain").command, "classify-domain")
