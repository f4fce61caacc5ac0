import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from crawler.core.clock import stamp
from registry.cli.options import db_option

if TYPE_CHECKING:
    from sqlalchemy import Connection


def _checked(_context: click.Context, _parameter: click.Parameter, name: str) -> str:
    from registry.review.accounts import account_name

    return account_name(name)


_name_argument = click.argument("name", callback=_checked)
_ROLES = click.Choice(["labeller", "reviewer", "analyst"], case_sensitive=False)


@contextmanager
def _writing(db: str) -> Iterator["Connection"]:
    from registry.review.locking import reviewing
    from registry.store import Store

    with Store.open(db) as store, reviewing(store) as connection:
        yield connection


def _show_once(what: str, secret: str) -> None:
    click.echo(f"{what}, shown only now:", err=True)
    click.echo(secret)


@click.group("reviewers")
def command() -> None:
    """Add and revoke the review app's reviewers and the API's tokens.

    \b
    Examples:
      tld-census reviewers add analyst --db census.db
      tld-census reviewers add-token warehouse --db census.db
    """


@command.command("add")
@_name_argument
@db_option
@click.option("--role", type=_ROLES, default="reviewer", show_default=True, help="What they may do in the app.")
def add(name: str, db: str, role: str) -> None:
    """Add a reviewer, and print their password.

    A labeller only labels. A reviewer also closes batches and downloads reports and labels. An analyst also downloads
    lists of names, freezes reports, draws audits, keeps topics and visits names.

    \b
    Example:
      tld-census reviewers add research --role analyst --db census.db
    """
    from registry.review.accounts import add_reviewer
    from registry.store.accounts import Role

    with _writing(db) as connection:
        password = add_reviewer(connection, name, stamp(time.time()), Role(role))
    _show_once(f"The password of {name}", password)


@command.command("set-role")
@_name_argument
@click.argument("role", type=_ROLES)
@db_option
def set_role(name: str, role: str, db: str) -> None:
    """Change what a reviewer may do, at once.

    \b
    Example:
      tld-census reviewers set-role research labeller --db census.db
    """
    from registry.review import accounts
    from registry.store.accounts import Role

    with _writing(db) as connection:
        accounts.set_role(connection, name, Role(role))
    click.echo(f"{name} now has the role {role}.", err=True)


@command.command("reset")
@_name_argument
@db_option
def reset(name: str, db: str) -> None:
    """Print a new password for a reviewer, even a revoked one, and sign them out.

    \b
    Example:
      tld-census reviewers reset analyst --db census.db
    """
    from registry.review.accounts import reset_password

    with _writing(db) as connection:
        password = reset_password(connection, name)
    _show_once(f"The password of {name}", password)


@command.command("revoke")
@_name_argument
@db_option
def revoke(name: str, db: str) -> None:
    """Shut a reviewer out at once. Their labels stay.

    \b
    Example:
      tld-census reviewers revoke analyst --db census.db
    """
    from registry.review.accounts import revoke_reviewer

    with _writing(db) as connection:
        revoke_reviewer(connection, name)
    click.echo(f"Revoked the reviewer {name}.", err=True)


@command.command("add-token")
@_name_argument
@db_option
@click.option("--may-label", is_flag=True, help="Let it give and withdraw labels.")
@click.option("--may-see-registrants", is_flag=True, help="Let it ask for registrants' details.")
def add_token(name: str, db: str, may_label: bool, may_see_registrants: bool) -> None:
    """Add an API token, and print it. By default it only reads.

    \b
    Example:
      tld-census reviewers add-token warehouse --db census.db
    """
    from registry.review import accounts

    with _writing(db) as connection:
        at = stamp(time.time())
        token = accounts.add_token(connection, name, at, labels=may_label, registrants=may_see_registrants)
    _show_once(f"The token {name}", token)


@command.command("revoke-token")
@_name_argument
@db_option
def revoke_token(name: str, db: str) -> None:
    """End an API token at once.

    \b
    Example:
      tld-census reviewers revoke-token warehouse --db census.db
    """
    from registry.review import accounts

    with _writing(db) as connection:
        accounts.revoke_token(connection, name)
    click.echo(f"Revoked the token {name}.", err=True)


@command.command("list")
@db_option
def list_all(db: str) -> None:
    """Name the reviewers and the tokens.

    \b
    Example:
      tld-census reviewers list --db census.db
    """
    from registry.store import Store
    from registry.store.accounts import list_reviewers, list_tokens

    with Store.open(db) as store, store.read() as connection:
        for row in list_reviewers(connection):
            click.echo(f"{row.role:<8}  {row.name:<24}  added {row.added_at[:10]}{'' if row.active else ', revoked'}")
        for token in list_tokens(connection):
            rights = ", may label" * token.may_label + ", may see registrants" * token.may_see_registrants
            click.echo(f"token     {token.name:<24}  added {token.added_at[:10]}{rights}")
