"""Queries on reviewers, their sign-ins and API tokens."""

from dataclasses import asdict, dataclass
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from registry.store.tables.review import api_tokens, holds, reviewers, sign_ins


class Role(StrEnum):
    """What a person may do in the app. Each role may do all that those before it may."""

    LABELLER = "labeller"
    REVIEWER = "reviewer"
    ANALYST = "analyst"

    def covers(self, other: str) -> bool:
        order = list(Role)
        return order.index(self) >= order.index(Role(other))


@dataclass(frozen=True)
class Reviewer:
    name: str
    role: Role
    added_at: str
    password: str | None = None  # A salted hash. None once revoked.

    @property
    def active(self) -> bool:
        return self.password is not None


@dataclass(frozen=True)
class Token:
    name: str
    digest: str
    added_at: str
    may_label: bool
    may_see_registrants: bool


def _read_reviewers(connection: Connection, *conditions: ColumnElement[bool]) -> list[Reviewer]:
    rows = connection.execute(select(reviewers).where(*conditions).order_by(reviewers.c.name))
    return [Reviewer(row.name, Role(row.role), row.added_at, row.password) for row in rows]


def list_reviewers(connection: Connection) -> list[Reviewer]:
    return _read_reviewers(connection)


def read_reviewer(connection: Connection, name: str) -> Reviewer | None:
    return next(iter(_read_reviewers(connection, reviewers.c.name == name)), None)


def insert_reviewer(connection: Connection, reviewer: Reviewer) -> None:
    connection.execute(insert(reviewers).values(asdict(reviewer)))


def update_reviewer(connection: Connection, reviewer: Reviewer) -> None:
    connection.execute(update(reviewers).where(reviewers.c.name == reviewer.name).values(asdict(reviewer)))


def insert_sign_in(connection: Connection, digest: str, reviewer: str, *, now: float, expires: float) -> None:
    """Store a sign-in, and delete those that have expired."""
    connection.execute(delete(sign_ins).where(sign_ins.c.expires <= now))
    connection.execute(insert(sign_ins).values(digest=digest, reviewer=reviewer, expires=expires))


def read_signed_in(connection: Connection, digest: str, now: float) -> Reviewer | None:
    """The reviewer whose sign-in has this digest, unless it has expired or they were revoked."""
    name = select(sign_ins.c.reviewer).where(sign_ins.c.digest == digest, sign_ins.c.expires > now)
    found = _read_reviewers(connection, reviewers.c.name.in_(name), reviewers.c.password.is_not(None))
    return next(iter(found), None)


def delete_sign_in(connection: Connection, digest: str) -> None:
    """End one sign-in. The sites that its reviewer holds come free, and their notes are kept."""
    owner = select(sign_ins.c.reviewer).where(sign_ins.c.digest == digest)
    connection.execute(update(holds).where(holds.c.reviewer.in_(owner), ~holds.c.skipped).values(until=0))
    connection.execute(delete(sign_ins).where(sign_ins.c.digest == digest))


def delete_sign_ins_of(connection: Connection, reviewer: str) -> None:
    """End all of a reviewer's sign-ins, and drop their holds."""
    connection.execute(delete(sign_ins).where(sign_ins.c.reviewer == reviewer))
    connection.execute(delete(holds).where(holds.c.reviewer == reviewer))


def list_tokens(connection: Connection) -> list[Token]:
    return [Token(**row) for row in connection.execute(select(api_tokens).order_by(api_tokens.c.name)).mappings()]


def read_token(connection: Connection, digest: str) -> Token | None:
    row = connection.execute(select(api_tokens).where(api_tokens.c.digest == digest)).mappings().first()
    return Token(**row) if row else None


def insert_token(connection: Connection, token: Token) -> None:
    connection.execute(insert(api_tokens).values(asdict(token)))


def delete_token(connection: Connection, name: str) -> bool:
    """False if there was none of that name."""
    return bool(connection.execute(delete(api_tokens).where(api_tokens.c.name == name)).rowcount)
