"""Reviewers, their sign-ins, and API tokens. Secrets are generated, shown once, and stored only as hashes."""

import hashlib
import hmac
import re
import secrets
from dataclasses import replace

from sqlalchemy import Connection

from crawler.core.errors import InputError
from registry.store import accounts
from registry.store.accounts import Reviewer, Role, Token

SIGN_IN_SECONDS = 12 * 3600
_SCRYPT_COST = 2**14
_NAME = re.compile(r"[^\W_][\w.@-]{0,59}")
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # None that looks like another. Sixteen hold 79 bits.


def account_name(text: str) -> str:
    if not _NAME.fullmatch(name := text.strip().lower()):
        raise InputError(f"{text[:80]!r}: a name has up to 60 letters, digits and the signs . _ - @, with no space")
    return name


def _hash(password: str, salt: str) -> str:
    return f"{salt}:{hashlib.scrypt(password.encode(), salt=salt.encode(), n=_SCRYPT_COST, r=8, p=1).hex()}"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _existing(connection: Connection, name: str) -> Reviewer:
    if (reviewer := accounts.read_reviewer(connection, name)) is None:
        raise InputError(f"there is no reviewer {name}")
    return reviewer


def add_reviewer(connection: Connection, name: str, at: str, role: Role = Role.REVIEWER) -> str:
    """Add a reviewer, and return their generated password."""
    if accounts.read_reviewer(connection, name):
        raise InputError(f"{name} is or was a reviewer; `reviewers reset {name}` gives that person a new password")
    accounts.insert_reviewer(connection, Reviewer(name, role, at))
    return reset_password(connection, name)


def set_role(connection: Connection, name: str, role: Role) -> None:
    accounts.update_reviewer(connection, replace(_existing(connection, name), role=role))


def reset_password(connection: Connection, name: str) -> str:
    """Generate and return a new password. This ends the reviewer's sign-ins, and brings back one who was revoked."""
    password = "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))
    _set_password(connection, name, _hash(password, secrets.token_hex(16)))
    return password


def revoke_reviewer(connection: Connection, name: str) -> None:
    """Shut a reviewer out at once. Their labels stay."""
    _set_password(connection, name, None)


def _set_password(connection: Connection, name: str, hashed: str | None) -> None:
    accounts.update_reviewer(connection, replace(_existing(connection, name), password=hashed))
    accounts.delete_sign_ins_of(connection, name)


def check_password(connection: Connection, name: str, password: str) -> str | None:
    """The reviewer's name, if the password is theirs. A wrong name takes as long as a wrong password."""
    found = accounts.read_reviewer(connection, name.strip().lower())
    stored = (found and found.password) or "none:"
    is_right = hmac.compare_digest(_hash(password.strip(), stored.partition(":")[0]), stored)
    return found.name if found and is_right else None


def sign_in(connection: Connection, name: str, now: float) -> str:
    """Start a sign-in, and return the secret for the reviewer's cookie."""
    secret = secrets.token_urlsafe(32)
    accounts.insert_sign_in(connection, _digest(secret), name, now=now, expires=now + SIGN_IN_SECONDS)
    return secret


def signed_in(connection: Connection, secret: str, now: float) -> Reviewer | None:
    """The reviewer whose cookie holds this secret, while their sign-in lasts."""
    return accounts.read_signed_in(connection, _digest(secret), now)


def sign_out(connection: Connection, secret: str) -> None:
    accounts.delete_sign_in(connection, _digest(secret))


def add_token(connection: Connection, name: str, at: str, *, labels: bool = False, registrants: bool = False) -> str:
    """Generate and return an API token, which may also give `labels` or see `registrants`."""
    if any(token.name == name for token in accounts.list_tokens(connection)):
        raise InputError(f"there is a token {name} already; revoke it first")
    secret = f"tldc_{secrets.token_urlsafe(32)}"
    accounts.insert_token(connection, Token(name, _digest(secret), at, labels, registrants))
    return secret


def revoke_token(connection: Connection, name: str) -> None:
    if not accounts.delete_token(connection, name):
        raise InputError(f"there is no token {name}")


def find_token(connection: Connection, secret: str) -> Token | None:
    return accounts.read_token(connection, _digest(secret))
