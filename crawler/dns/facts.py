"""Read what a name's MX, TXT and DS records say of its mail and its security."""

import re
from collections.abc import Sequence

from msgspec import Struct

DMARC_POLICIES = ("none", "quarantine", "reject")
NO_POLICY = "absent"
_SPF = re.compile(r"v=spf1(\s|$)", re.IGNORECASE)
_DMARC = re.compile(r"[vV][ \t]*=[ \t]*DMARC1[ \t]*(;|$)")


class DnsFacts(Struct, frozen=True, gc=False):
    """Each is None where its query failed."""

    mail: bool | None = None
    spf: bool | None = None
    dmarc: str | None = None  # A policy, or NO_POLICY.
    dnssec: bool | None = None
    ipv6: bool | None = None

    @property
    def is_complete(self) -> bool:
        return None not in (self.mail, self.spf, self.dmarc, self.dnssec, self.ipv6)

    def as_fields(self, at: str | None) -> dict[str, str | bool | None]:
        """The record's fields, for facts read at this time."""
        dmarc, read_at = None if self.dmarc == NO_POLICY else self.dmarc, at if self.is_complete else None
        booleans = {"mail": self.mail, "spf": self.spf, "dnssec": self.dnssec, "ipv6": self.ipv6}
        return {**booleans, "dmarc": dmarc, "dns_read_at": read_at}


NOTHING = DnsFacts(mail=False, spf=False, dmarc=NO_POLICY, dnssec=False, ipv6=False)


def has_mail(exchanges: Sequence[str]) -> bool:
    """The null MX of RFC 7505 takes no mail, and neither do `localhost` and names under `.invalid`."""
    return any(host.rpartition(".")[2] not in ("", "localhost", "invalid") for host in exchanges)


def has_spf(texts: Sequence[str]) -> bool:
    return any(map(_SPF.match, texts))


def dmarc_policy(texts: Sequence[str]) -> str:
    """The policy that a receiver would apply (RFC 7489, 6.6.3).

    Two records are none. A record without a valid policy means `none` if it asks for reports, and otherwise nothing.
    """
    if len(records := list(filter(_DMARC.match, texts))) != 1:
        return NO_POLICY
    pairs = (part.lower().partition("=") for part in records[0].split(";"))
    tags = {name.strip(): value.strip() for name, _, value in pairs}
    if tags.get("p") in DMARC_POLICIES:
        return tags["p"]
    return "none" if "mailto:" in tags.get("rua", "") else NO_POLICY
