import time
from pathlib import Path

import click

from registry.cli.options import EXISTING_FOLDER, db_option, output_option
from registry.core.terminal import warn
from registry.formats.output import text_output


@click.command("held")
@db_option
@click.option("--domain", "domains", multiple=True, help="A domain; repeatable.")
@click.option("--registrant", "registrants", multiple=True, help="A registrant, as the list names it; repeatable.")
@click.option("--erase", is_flag=True, help="Erase it all, and keep later nights from restoring it.")
@click.option("--lift", is_flag=True, help="Let later nights list what was erased again.")
@click.option("--request-log", type=EXISTING_FOLDER, help="The request log's folder. Default: beside a SQLite store.")
@output_option
def command(
    db: str,
    domains: tuple[str, ...],
    registrants: tuple[str, ...],
    erase: bool,
    lift: bool,
    request_log: Path | None,
    output: Path | None,
) -> None:
    """Show or erase all that is held on a domain or a registrant.

    It prints one JSON object for each row and each logged request.

    \b
    Examples:
      tld-census held --db census.db --domain example.it
      tld-census held --db census.db --registrant R-1234 --erase
    """
    if not (domains or any(map(str.strip, registrants))) or (erase and lift):
        raise click.UsageError("give --domain or --registrant, and at most one of --erase and --lift")
    from crawler.core.clock import stamp
    from registry.core.json_text import json_line
    from registry.formats.lists import domain_of
    from registry.ops import erasure
    from registry.store import Store
    from registry.store.erasure import forwarders

    subject = erasure.Subject(tuple(map(domain_of, domains)), registrants)
    with Store.open(db) as store, text_output(output) as file:
        request_log = request_log or store.request_log
        if lift:
            with store.write() as connection:
                file.write(f"{erasure.lift(connection, subject)} erasure(s) lifted.\n")
            return
        if request_log is None:
            warn("no --request-log: request logs are left out")
        if erase:
            gone = erasure.erase(store, subject, request_log, stamp(time.time()))
            file.write(f"Erased {gone.items:,} rows and logged requests of {gone.domains:,} domain(s).\n")
            if gone.forwarders:
                file.write(f"Its pages went from the names that forward there too: {' '.join(gone.forwarders)}\n")
            return
        with store.read() as connection:
            found = list(erasure.domains_of(connection, subject))
            file.writelines(map(json_line, erasure.held(connection, found, request_log)))
            if others := forwarders(connection, found):
                warn(f"these names forward there, so their records hold its pages too: {' '.join(others)}")
