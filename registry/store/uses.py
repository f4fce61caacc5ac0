"""The columns that say what a name is used for, and which standards it has adopted."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Subquery, case, func

from crawler.core.status import Status
from crawler.dns.facts import DMARC_POLICIES, NO_POLICY
from registry.store.dimensions import DIMENSIONS, SITE
from registry.store.tally import Columns


class UseCell(NamedTuple):
    """The values that the tables of use, adoption and flags need of a reached name. None is unknown."""

    use: str = Status.UNSEEN.value
    https: bool | None = None
    valid_certificate: bool | None = None
    ipv6: bool | None = None
    dnssec: bool | None = None
    mail: bool | None = None
    spf: bool | None = None
    dmarc: str | None = None  # A policy, or NO_POLICY.
    flags: str | None = None  # Of an active name.


def use_columns(view: Subquery) -> Columns:
    """The columns of a `UseCell`."""
    name = view.c
    return [
        DIMENSIONS["use"].column(view),
        func.substr(name.final_url, 1, 6) == "https:",
        name.certificate == "valid",
        *name["ipv6", "dnssec", "mail", "spf"],
        case((name.dns_read_at.is_not(None), func.coalesce(name.dmarc, NO_POLICY))),
        case((name.status == Status.ACTIVE.value, name.flags)),
    ]


class Standard(NamedTuple):
    name: str
    among: str  # Its denominator, in words.
    is_adopted: Callable[[UseCell], bool | None]  # None for a name outside the denominator.


def _has_policy(cell: UseCell, *policies: str) -> bool | None:
    return None if cell.dmarc is None else cell.dmarc in (policies or DMARC_POLICIES)


_ANSWERED, _WITH_MAIL = "names for which DNS answered", "those of them with mail"
STANDARDS = {
    "https": Standard("HTTPS", "names with a site", lambda cell: cell.https if cell.use == SITE else None),
    "certificate": Standard(
        "Valid certificate",
        "sites that showed a certificate",
        lambda cell: cell.valid_certificate if cell.use == SITE else None,
    ),
    "ipv6": Standard("IPv6", _ANSWERED, lambda cell: cell.ipv6),
    "dnssec": Standard("DNSSEC", _ANSWERED, lambda cell: cell.dnssec),
    "mail": Standard("Mail", _ANSWERED, lambda cell: cell.mail),
    "spf": Standard("SPF", _ANSWERED, lambda cell: cell.spf),
    "dmarc": Standard("DMARC", _ANSWERED, _has_policy),
    "dmarc-enforced": Standard(
        "DMARC that quarantines or rejects", _ANSWERED, lambda cell: _has_policy(cell, "quarantine", "reject")
    ),
    "spf-with-mail": Standard("SPF, with mail", _WITH_MAIL, lambda cell: cell.spf if cell.mail else None),
    "dmarc-with-mail": Standard("DMARC, with mail", _WITH_MAIL, lambda cell: _has_policy(cell) if cell.mail else None),
}
