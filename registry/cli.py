"""The two entry points. They find the commands, and turn each failure into one line and an exit status."""

import importlib
import logging
import os
import pkgutil
import signal
import sys
from typing import NoReturn

import click

from dictionaries.errors import CensusError, InputError
from registry import commands, logs
from registry.configuration import make_configurable
from registry.terminal import without_passwords

log = logging.getLogger(__name__)


def command_names() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))


def load_command(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"{commands.__name__}.{name.replace('-', '_')}").command
    make_configurable(command, name, lambda: {name: load_command(name) for name in command_names()})
    return command


class _Commands(click.Group):
    """Imports a command's module only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return command_names()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(cmd_name) if cmd_name in command_names() else None


@click.group(cls=_Commands)
@click.version_option(package_name="tld-census")
def tld_census() -> None:
    """Crawl a top-level domain every night, and report what its names are used for.

    Each option can also come from a TOML file (--config) or the environment (--delay is TLD_CENSUS_DELAY).

    \b
    Examples:
      tld-census demo
      tld-census crawl names.txt --db census.db --contact https://registry.example/census
      tld-census report --db census.db
    """


def _fail(message: str, status: int) -> NoReturn:
    log.error("%s", " ".join(message.split()))
    sys.exit(status)


def _prepare_process() -> None:
    logs.set_up()
    # Workers are processes. Thread pools in the numeric libraries would only spin beside them.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # As Ctrl-C does, so that transactions roll back and no half-written file stays.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    if (title := " ".join(map(without_passwords, sys.argv))) != " ".join(sys.argv):
        from setproctitle import setproctitle

        setproctitle(title)


def _run(command: click.Command, name: str) -> NoReturn:
    _prepare_process()
    try:
        with command.make_context(name, sys.argv[1:], help_option_names=["-h", "--help"], max_content_width=120) as ctx:
            command.invoke(ctx)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        sys.exit(done.exit_code)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _fail("interrupted", 1)
    except CensusError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        # What is still buffered would fail again as Python leaves.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # As under `head`, which has what it wanted.
            _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error), 1)
    sys.exit(0)


def main() -> NoReturn:
    _run(tld_census, "tld-census")


def classify_domain() -> NoReturn:
    _run(load_command("classify-domain"), "classify-domain")
