import click

from registry.cli.options import fetch_options
from registry.core.settings import Settings
from registry.core.terminal import plain, without_passwords


@click.command("doctor")
@click.option("--db", metavar="DB", help="A SQLite path or a PostgreSQL URL.")
@click.option("--redis", metavar="URL", help="The Redis of a night on many machines.")
@click.option("--known-names", multiple=True, metavar="NAME", help="A name that must resolve; repeatable.")
@fetch_options
def command(db: str | None, redis: str | None, known_names: tuple[str, ...], settings: Settings) -> None:
    """Check the resolver, database, Redis, model, limits and contact page.

    Give it the options of your nights. The exit status is 1 if a check fails.

    \b
    Example:
      tld-census doctor --db census.db --contact https://registry.example/census
    """
    from registry.engine.pipeline import run
    from registry.formats.lists import domain_of
    from registry.ops.checks import run_checks

    async def all_pass() -> bool:
        passed = True
        async for check in run_checks(settings, db, redis, [domain_of(name) for name in known_names]):
            click.echo(plain(without_passwords(f"{check.result:<8} {check.subject:<13} {check.finding}")))
            if check.remedy:
                click.echo(f"{'':<22} {check.remedy}")
            passed &= check.result != "failed"
        return passed

    if not run(all_pass()):
        raise click.exceptions.Exit(1)
