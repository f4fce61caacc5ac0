import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crawler.core.errors import InputError
from registry.cli.commands.serve import port_option
from registry.core.terminal import plain

if TYPE_CHECKING:
    from registry.store import Store


@click.command("demo")
@click.option("--keep", type=click.Path(dir_okay=False, path_type=Path), help="Keep its store in this new file.")
@click.option("--serve", is_flag=True, help="Then open the review app on it, with a ready sign-in, until Ctrl-C.")
@port_option
def command(keep: Path | None, serve: bool, port: int) -> None:
    """Run three nights on a small built-in TLD, offline, and print the report and what changed.

    \b
    Examples:
      tld-census demo
      tld-census demo --serve
      tld-census demo --keep census.db
    """
    if keep and keep.exists():
        raise InputError(f"{keep}: exists already")
    from registry.cli.commands import changes
    from registry.cli.demo.nights import run_demo_nights
    from registry.core.report_request import ReportRequest
    from registry.reports.build import build_report
    from registry.reports.render import render
    from registry.store import Store

    with (
        tempfile.TemporaryDirectory() as folder,
        Store.open(db := keep or Path(folder, "demo.db"), create=True) as store,
    ):
        run_demo_nights(store, Path(folder))
        click.echo(render(build_report(store, ReportRequest(by=("registrar", "asn")), now=time.time()), "text"))
        click.echo("The names that changed in the last night\n")
        click.get_current_context().invoke(changes.command, db=str(db))
        _print_disagreements(store)
        if serve:
            _serve(store, port)


def _print_disagreements(store: "Store") -> None:
    from registry.store.records import current, read_records

    with store.read() as connection:
        disputed = list(read_records(connection, ~current.c.agreement))
    click.echo(f"\nThe classifiers disagree on {len(disputed)} sites\n")
    rows = [("Domain", "Dictionary", "SVM", "Final")]
    for record in disputed:
        verdicts = record.verdicts or {}
        final = f"{record.category} ({record.confidence:.0%})"
        rows.append((record.domain, verdicts["dictionary"]["category"], verdicts["svm"]["category"], final))
    for domain, dictionary, svm, final in rows:
        click.echo(plain(f"  {domain:<32}{dictionary:<16}{svm:<16}{final}"))


def _serve(store: "Store", port: int) -> None:
    from registry.app.server import make_app, serve
    from registry.cli.demo.reviewing import prepare_review

    passwords, token = prepare_review(store, time.time())

    def ready(url: str) -> None:
        name, password = next(iter(passwords.items()))
        click.echo(f"\nThe review app is ready. Open this link and press Enter:\n\n  {url}/sign-in#{name}:{password}\n")
        click.echo("Double labelling takes two reviewers, and a third to settle their conflicts:\n")
        for name, password in passwords.items():
            click.echo(f"  {name:<8}password {password}")
        click.echo(f"\nThe API:\n\n  curl -H 'Authorization: Bearer {token}' {url}/api/domains\n\nCtrl-C stops it.")

    serve(make_app(store), "127.0.0.1", port, ready)
