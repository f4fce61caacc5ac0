import shlex

import click

from registry.cli.options import db_option, fetch_options
from registry.core.settings import Settings

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="To listen on; 0 for any free one."
)


@click.command("serve")
@db_option
@port_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--visits-per-hour",
    type=click.IntRange(0, 3600),
    default=60,
    show_default=True,
    help="Most names that the app visits on request, for all users together; 0 for none.",
)
@fetch_options
def command(db: str, port: int, host: str, visits_per_hour: int, settings: Settings) -> None:
    """Serve the review app and the HTTP API, until Ctrl-C.

    Pages need a sign-in and the API a token: `tld-census reviewers` makes both. An analyst can have a name visited,
    so give this command the same --contact, --opt-out and --networks as `crawl`.

    \b
    Example:
      tld-census serve --db census.db --port 8000
    """
    from registry.app.server import make_app, serve
    from registry.store import Store
    from registry.store.accounts import list_reviewers

    if not host.strip():  # Which would mean every address.
        raise click.BadParameter("it is empty", param_hint="--host")
    with Store.open(db) as store:
        with store.read() as connection:
            has_reviewers = any(reviewer.active for reviewer in list_reviewers(connection))

        def ready(url: str) -> None:
            click.echo(f"Serving {store.name} at {url}/", err=True)
            if not has_reviewers:
                click.echo(
                    "Nobody can sign in yet. In another terminal, add a reviewer, or a token for the API:\n"
                    f"  tld-census reviewers add NAME --db {shlex.quote(store.name)}\n"
                    f"  tld-census reviewers add-token NAME --db {shlex.quote(store.name)}",
                    err=True,
                )

        serve(make_app(store, settings, visits_per_hour=visits_per_hour), host, port, ready)
