"""Reviewers, their sign-ins, and API tokens. Secrets are generated, shown once, and stored only as hashes."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from crawler.core.errors import InputError
from registry.store.tables.review import api_tokens, holds, reviewers, sign_ins

SIGN_IN_SECONDS = 12 * 3600
_SCRYPT_COST = 2**14
_NAME = re.compile(r"[^\W_][\w.@-]{0,59}")
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # None that looks like another. Sixteen hold 79 bits: past guessing.


def account_name(text: str) -> str:
    if not _NAME.fullmatch(name := text.strip().lower()):
        raise InputError(f"{text[:80]!r}: a name has up to 60 letters, digits and the signs . _ - @, with no space")
    return name


def _hash(password: str, salt: str) -> str:
    return f"{salt}:{hashlib.scrypt(password.encode(), salt=salt.encode(), n=_SCRYPT_COST, r=8, p=1).hex()}"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _reviewer(connection: Connection, name: str) -> Row[Any] | None:
    return connection.execute(select(reviewers).where(reviewers.c.name == name)).first()


def add_reviewer(connection: Connection, name: str, at: str) -> str:
    """Returns the password."""
    if _reviewer(connection, name):
        raise InputError(f"{name} is or was a reviewer; `reviewers reset {name}` gives that person a new password")
    connection.execute(insert(reviewers).values(name=name, added_at=at))
    return reset_password(connection, name)


def reset_password(connection: Connection, name: str) -> str:
    """It ends the reviewer's sign-ins, and brings back one who was revoked."""
    revoke_reviewer(connection, name)
    password = "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))
    hashed = _hash(password, secrets.token_hex(16))
    connection.execute(reviewers.update().where(reviewers.c.name == name).values(password=hashed))
    return password


def revoke_reviewer(connection: Connection, name: str) -> None:
    """Their labels stay."""
    if not connection.execute(reviewers.update().where(reviewers.c.name == name).values(password=None)).rowcount:
        raise InputError(f"there is no reviewer {name}")
    connection.execute(delete(sign_ins).where(sign_ins.c.reviewer == name))
    connection.execute(delete(holds).where(holds.c.reviewer == name))


def list_reviewers(connection: Connection) -> Sequence[Row[*tuple[Any, ...]]]:
    query = select(*reviewers.c["name", "added_at"], reviewers.c.password.is_not(None).label("active"))
    return connection.execute(query.order_by(reviewers.c.name)).all()


def check_password(connection: Connection, name: str, password: str) -> str | None:
    """The reviewer's name, if the password is theirs. A wrong name takes as long as a wrong password."""
    found = _reviewer(connection, name.strip().lower())
    stored = (found and found.password) or "none:"
    is_right = hmac.compare_digest(_hash(password.strip(), stored.partition(":")[0]), stored)
    return found.name if found and is_right else None


def sign_in(connection: Connection, name: str, now: float) -> str:
    """The secret for the reviewer's cookie."""
    secret = secrets.token_urlsafe(32)
    connection.execute(delete(sign_ins).where(sign_ins.c.expires <= now))
    connection.execute(insert(sign_ins).values(digest=_digest(secret), reviewer=name, expires=now + SIGN_IN_SECONDS))
    return secret


def signed_in(connection: Connection, secret: str, now: float) -> str | None:
    query = select(sign_ins.c.reviewer).join(reviewers, reviewers.c.name == sign_ins.c.reviewer)
    valid = (sign_ins.c.digest == _digest(secret), sign_ins.c.expires > now, reviewers.c.password.is_not(None))
    reviewer: str | None = connection.scalar(query.where(*valid))
    return reviewer


def sign_out(connection: Connection, secret: str) -> None:
    connection.execute(delete(sign_ins).where(sign_ins.c.digest == _digest(secret)))


def add_token(connection: Connection, name: str, at: str, *, labels: bool = False, registrants: bool = False) -> str:
    if connection.scalar(select(api_tokens.c.name).where(api_tokens.c.name == name)):
        raise InputError(f"there is a token {name} already; revoke it first")
    token = f"tldc_{secrets.token_urlsafe(32)}"
    rights = {"may_label": labels, "may_see_registrants": registrants}
    connection.execute(insert(api_tokens).values(name=name, digest=_digest(token), added_at=at, **rights))
    return token


def revoke_token(connection: Connection, name: str) -> None:
    if not connection.execute(delete(api_tokens).where(api_tokens.c.name == name)).rowcount:
        raise InputError(f"there is no token {name}")


def list_tokens(connection: Connection) -> Sequence[Row[Any]]:
    return connection.execute(select(api_tokens).order_by(api_tokens.c.name)).all()


def find_token(connection: Connection, token: str) -> Row[Any] | None:
    return connection.execute(select(api_tokens).where(api_tokens.c.digest == _digest(token))).first()
