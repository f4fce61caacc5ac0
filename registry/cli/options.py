"""Options that several commands share."""

import dataclasses
import functools
import ipaddress
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.settings import CrawlSettings, HostAgreement, Network
from registry.core.settings import Settings, default_workers

Command = Callable[..., Any]
FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class Parsed(click.ParamType):  # type: ignore[type-arg]
    """A value made by a function, whose ValueError says what is wrong."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(str(value).strip())
        except ValueError as error:
            self.fail(str(error), param, ctx)


def _number(text: str) -> float:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"{text!r} is not a number") from None
    if not (math.isfinite(number) and number >= 0):
        raise ValueError(f"{text!r} is not a number from 0 up")
    return number


def _positive(text: str) -> float:
    if (number := _number(text)) == 0:
        raise ValueError("it must be more than 0")
    return number


def _network(text: str) -> Network:
    return ipaddress.ip_network(text, strict=False)


def _nameserver(text: str) -> str:
    from crawler.dns.servers import parse_servers

    return ",".join(f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in parse_servers(text))


def _contact(text: str) -> str:
    if not re.fullmatch(r"https?://[!-'*-~]{1,200}", text):
        raise ValueError(f"{text!r} is not an http or https URL in plain ASCII")
    return text


def _signature_agent(text: str) -> str:
    origin = text.lower().removesuffix("/.well-known/http-message-signatures-directory").removesuffix("/")
    if not re.fullmatch(r"https://[a-z0-9.-]{1,253}(?::\d{1,5})?", origin):
        raise ValueError(f"{text!r} is not an https origin with no path, such as https://crawler.example.org")
    return origin.removesuffix(":443")


def _agreement(text: str) -> HostAgreement:
    parts = text.split(",")
    if len(parts) not in (2, 3) or not all(part.strip().isdecimal() and int(part) > 0 for part in parts[2:]):
        raise ValueError(f"{text!r} is not CIDR,DELAY or CIDR,DELAY,PARALLEL")
    return HostAgreement(_network(parts[0].strip()), _number(parts[1]), *map(int, parts[2:]))


SECONDS, POSITIVE = Parsed("seconds", _number), Parsed("number", _positive)
SIGNATURE_AGENT = Parsed("origin", _signature_agent)
_PORT, _defaults = click.IntRange(1, 65535), CrawlSettings()

db_option = click.option("--db", required=True, metavar="DB", help="A SQLite path or a PostgreSQL URL.")
output_option = click.option("--output", "-o", type=FILE, help="Write here, and not to standard output.")
dictionaries_option = click.option(
    "--dictionaries", type=EXISTING_FOLDER, help="A folder of your own dictionaries, added to the shipped ones."
)
taxonomy_option = click.option(
    "--taxonomy", default=DEFAULT_TAXONOMY, show_default=True, metavar="NAME", help="Such as industry, or a topic."
)
model_option = click.option(
    "--model", type=click.Path(exists=True, path_type=Path), help="A model made by `train`. Default: the shipped one."
)
country_option = click.option(
    "--country", metavar="CODE", help="The pack of languages, addresses and VAT forms. Default: by each name's ending."
)
log_format_option = click.option(
    "--log-format", type=click.Choice(["text", "json"]), default="text", help="Of the log on standard error."
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=default_workers,
    help="Processes that parse and classify. In a night, each has one that fetches too. Default: one a core.",
)


def _crawl_option(name: str, kind: Any, text: str, **more: Any) -> Callable[[Command], Command]:
    default = getattr(_defaults, name.removeprefix("--").replace("-", "_"))
    shown = {"default": default, "show_default": True} if default else {}
    return click.option(name, type=kind, help=text, **shown, **more)


_FETCH_OPTIONS = (
    _crawl_option("--nameserver", Parsed("host:port", _nameserver), "Resolvers, with commas. Default: the system's."),
    _crawl_option(
        "--networks",
        Parsed("cidr", _network),
        "The only networks to connect to; repeatable. Default: public addresses alone.",
        multiple=True,
    ),
    _crawl_option("--contact", Parsed("url", _contact), "The operator's page, named in the user agent."),
    _crawl_option("--delay", SECONDS, "Pause between two requests to one address."),
    _crawl_option("--timeout", Parsed("seconds", _positive), "For one request, from connecting to its last byte."),
    _crawl_option("--neighbour-share", Parsed("share", _number), "Of the delay, between requests to one /24 or /48."),
    _crawl_option("--max-rate", POSITIVE, "Most requests a second, in all."),
    _crawl_option("--dns-rate", POSITIVE, "Most DNS packets a second, retransmissions included."),
    _crawl_option(
        "--agreements",
        Parsed("cidr,delay[,parallel]", _agreement),
        "A pace agreed with a network's owner; repeatable.",
        multiple=True,
    ),
    _crawl_option("--opt-out", EXISTING_FILE, "A file of domains and networks never to contact."),
    _crawl_option("--request-log", FOLDER, "A folder for the log of every request."),
    _crawl_option("--signing-key", FILE, "Sign every request by Web Bot Auth, with this key."),
    _crawl_option("--signature-agent", SIGNATURE_AGENT, "The https origin that publishes the key's public half."),
    _crawl_option("--signature-form", click.Choice(["string", "dictionary"]), "Of the Signature-Agent header."),
    click.option("--render", is_flag=True, help="Read in Chromium the sites that are empty without JavaScript."),
    _crawl_option("--http-port", _PORT, "The port dialled for HTTP, for a test web.", hidden=True),
    _crawl_option("--https-port", _PORT, "The port dialled for HTTPS, for a test web.", hidden=True),
    dictionaries_option,
    country_option,
    model_option,
    workers_option,
)


def country_code(given: str | None, dictionaries: Path | None) -> str | None:
    """The code of the pack that `--country` names. An unknown one is refused before any work starts."""
    if given is None:
        return None
    from crawler.core.countries import Countries

    return Countries(dictionaries)[given].code


def fetch_options(command: Command) -> Command:
    """Give a command the options of all that fetch, as one argument named `settings`."""

    @functools.wraps(command)
    def with_settings(model: Path | None, workers: int, **values: Any) -> Any:
        crawl = {f.name: values.pop(f.name) for f in dataclasses.fields(CrawlSettings) if f.name in values}
        crawl["country"] = country_code(crawl["country"], crawl["dictionaries"])
        return command(settings=Settings(CrawlSettings(**crawl), model, workers), **values)

    decorated: Command = with_settings
    for option in reversed(_FETCH_OPTIONS):
        decorated = option(decorated)
    return decorated
