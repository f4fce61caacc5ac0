from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from crawler.core.errors import InputError
from crawler.core.settings import Network
from registry.cli.options import FOLDER, Parsed, output_option
from registry.core.terminal import plain
from registry.formats.output import text_output

if TYPE_CHECKING:
    from crawler.politeness.requestlog import LoggedRequest
    from crawler.politeness.traffic import Traffic


def _moment(text: str, end: bool = False) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        moment += timedelta(days=end and len(text) <= len("2026-12-31"))
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text!r} is not a time such as 2026-03-14, 2026-03-14T02:30 or 2026-03-14T02:30+01"
        ) from None


def _subject(text: str) -> Network | str:
    from crawler.core.names import normalise

    if "://" not in text and (":" in text or not any(map(str.isalpha, text))):
        return ip_network(text, strict=False)
    host = normalise(text)
    return host.removeprefix("www.") if host.count(".") > 1 else host


@click.command("requests")
@click.argument("subject", type=Parsed("network or domain", _subject))
@click.option("--db", metavar="DB", help="The store whose nights wrote the log.")
@click.option("--request-log", type=FOLDER, help="The log's folder, if the nights were given one.")
@click.option("--since", type=Parsed("time", _moment), help="Start of the window. UTC, unless it has an offset.")
@click.option("--until", type=Parsed("time", lambda text: _moment(text, end=True)), help="Its end. A day is included.")
@click.option("--summary", is_flag=True, help="Leave out the list of requests.")
@click.option("--format", "file_format", type=click.Choice(["text", "json"]), default="text")
@output_option
def command(
    subject: Network | str,
    db: str | None,
    request_log: Path | None,
    since: datetime | None,
    until: datetime | None,
    summary: bool,
    file_format: str,
    output: Path | None,
) -> None:
    """Answer a complaint: what was asked of an address, network or domain, and at what peak rate.

    \b
    Example:
      tld-census requests 192.0.2.0/24 --db census.db --since 2026-03-14T01:00 --until 2026-03-14T03:00
    """
    from crawler.politeness.requestlog import logged_days, read_log
    from crawler.politeness.traffic import measure

    if since and until and since >= until:
        raise InputError("--since must be before --until")
    folder = request_log or _log_of(db)
    # "No requests" must never be the answer of a log that is not there.
    if not (days := logged_days(folder)):
        raise InputError(f"{folder}: no request log here")
    if isinstance(subject, str):
        found = read_log(folder, since, until, subject)
    else:
        found = _within(read_log(folder, since, until), subject)
    entries = sorted(found, key=lambda entry: entry.time)
    about = {"subject": str(subject), "since": since, "until": until, "log_from": days[0], "log_to": days[-1]}
    with text_output(output) as file:
        write = _write_json if file_format == "json" else _write_text
        write(file, about, measure(entries), [] if summary else entries)


def _log_of(db: str | None) -> Path:
    if db is None:
        raise InputError("give --db or --request-log")
    from registry.store import Store

    with Store.open(db) as store:
        folder: Path | None = store.request_log
    if folder is None:
        raise InputError("this store has no request log beside it: give --request-log")
    return folder


def _within(entries: Iterable["LoggedRequest"], network: Network) -> Iterator["LoggedRequest"]:
    holds = lru_cache(maxsize=100_000)(lambda address: ip_address(address) in network)
    return (entry for entry in entries if holds(entry.address))


def _write_json(file: TextIO, about: dict[str, Any], traffic: "Traffic", entries: list["LoggedRequest"]) -> None:
    from msgspec import to_builtins

    from registry.core.json_text import json_line

    file.write(json_line({**to_builtins(about), **to_builtins(traffic), "log": to_builtins(entries)}))


def _write_text(file: TextIO, about: dict[str, Any], traffic: "Traffic", entries: list["LoggedRequest"]) -> None:
    for entry in entries:
        print(plain(f"{_shown(entry.time)}  {entry.address}  {entry.outcome}  {entry.url}"), file=file)
    lines = {"Requests to " + about["subject"]: f"{traffic.requests:,}"}
    if traffic.first and traffic.last:
        lines |= {
            "First and last": f"{_shown(traffic.first)} to {_shown(traffic.last)}",
            "Addresses": f"{traffic.addresses:,}",
            "Domains": f"{traffic.domains:,}",
            "Bytes, inflated": f"{traffic.bytes:,}",
            "Peak rate": f"{traffic.peak_per_second:,} in a second, {traffic.peak_per_minute:,} in a minute",
            "Peak rate to one address": f"{traffic.address_peak_per_second:,} in a second",
            "Most at once to one address": f"{traffic.address_most_at_once:,}",
            "Outcomes": ", ".join(f"{outcome}: {count:,}" for outcome, count in traffic.outcomes.items()),
        }
    lines["The log covers"] = f"{about['log_from']} to {about['log_to']}"
    width = max(map(len, lines))
    print("\n" * bool(entries) + "\n".join(f"{name:{width}}  {plain(text)}" for name, text in lines.items()), file=file)


def _shown(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
