"""The two entry points. They find the commands, and turn each failure into one line and an exit status."""

import difflib
import importlib
import logging
import os
import pkgutil
import select
import signal
import sys
from typing import NoReturn

import click

from crawler.core.errors import CensusError, InputError
from registry.cli import commands
from registry.cli.configuration import make_configurable, warn_of_unknown_variables
from registry.core import logs
from registry.core.terminal import argument_without_password

log = logging.getLogger(__name__)


def command_names() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))


def load_command(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"{commands.__name__}.{name.replace('-', '_')}").command
    make_configurable(command, name, all_commands)
    for listed in (command, *getattr(command, "commands", {}).values()):
        listed.short_help = listed.get_short_help_str(200)  # Its whole first sentence, which click would cut.
    return command


def all_commands() -> dict[str, click.Command]:
    return {name: load_command(name) for name in command_names()}


class _Commands(click.Group):
    """Imports a command's module only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return command_names()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(cmd_name) if cmd_name in command_names() else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in command_names() and (nearest := difflib.get_close_matches(args[0], command_names(), 1)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {nearest[0]!r}?")
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands)
@click.version_option(package_name="tld-census")
def tld_census() -> None:
    """Crawl a top-level domain every night, and report what its names are used for.

    A command's options can also come from a TOML file (--config) or the environment (--delay is TLD_CENSUS_DELAY).

    \b
    Examples:
      tld-census demo
      tld-census crawl names.txt --db census.db --contact https://registry.example/census
      tld-census report --db census.db
    """


def _fail(message: str, status: int) -> NoReturn:
    for argument in sys.argv:
        message = message.replace(argument, argument_without_password(argument))
    log.error("%s", " ".join(message.split()))
    sys.exit(status)


def _reader_has_left() -> bool:
    """As `head` does, once it has what it wanted. Any other broken pipe is a failure."""
    poll = select.poll()
    poll.register(sys.stdout, 0)
    return bool(poll.poll(0))


def _prepare_process() -> None:
    logs.set_up()
    # Workers are processes. Thread pools in the numeric libraries would only spin beside them.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # As Ctrl-C does, so that transactions roll back and no half-written file stays.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.stdout is None:
        _fail("standard output is closed", 2)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    if (title := " ".join(map(argument_without_password, sys.argv))) != " ".join(sys.argv):
        from setproctitle import setproctitle

        setproctitle(title)


def _run(command: click.Command, name: str) -> NoReturn:
    _prepare_process()
    try:
        warn_of_unknown_variables(all_commands)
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
        is_wanted = isinstance(error, BrokenPipeError) and _reader_has_left()
        # What is still buffered would fail again as Python leaves.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not is_wanted:
            _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error), 1)
    except MemoryError:
        _fail("out of memory", 1)
    except Exception:
        # Through the log, which hides passwords and control characters. Python's own traceback would not.
        log.exception("a fault in tld-census; please report it with these lines")
        sys.exit(1)
    sys.exit(0)


def main() -> NoReturn:
    _run(tld_census, "tld-census")


def classify_domain() -> NoReturn:
    _run(load_command("classify-domain"), "classify-domain")
