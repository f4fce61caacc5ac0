"""Store each name's mail, DNSSEC and IPv6 facts, and say whose are due to be read again."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Boolean, ColumnElement, Connection, Text, and_, bindparam, case, func, or_, select, update

from crawler.core.clock import DAY, stamp
from crawler.core.status import Reason
from crawler.dns.facts import NOTHING, DnsFacts
from registry.store.tables.records import records
from registry.store.work import is_due

RENEW_DAYS = 7
KEEP_DAYS = 30  # How long the last answer stands for a query that keeps failing.
_BOOLEANS = ("mail", "spf", "dnssec", "ipv6")
_record = records.c
_existed = _record.reason != Reason.NO_SUCH_NAME.value  # Or its facts say nothing of the zone that it has now.


def fresh_facts(connection: Connection, domains: Collection[str], days: int, now: float) -> dict[str, str | None]:
    """The names whose facts need not be read tonight, in a cycle of `days`, with their stored name servers."""
    if not (domains and days):
        return {}
    query = select(_record.domain, _record.name_servers, _record.dns_read_at, _record.shuffle).where(
        _record.domain.in_(domains), _record.dns_read_at.is_not(None), _existed
    )
    return {
        domain: name_servers
        for domain, name_servers, read_at, shuffle in connection.execute(query)
        if not is_due(read_at, shuffle, days, now)
    }


def _while_recent(name: str) -> ColumnElement[Any]:
    return case((and_(_record.dns_read_at >= bindparam("oldest"), _existed), _record[name]))


_SAVE = (
    update(records)
    .where(_record.domain == bindparam("key"))
    .values(
        **{name: func.coalesce(bindparam(f"new_{name}", type_=Boolean), _while_recent(name)) for name in _BOOLEANS},
        dmarc=case(
            (bindparam("has_dmarc", type_=Boolean), bindparam("new_dmarc", type_=Text)), else_=_while_recent("dmarc")
        ),
        dns_read_at=func.coalesce(bindparam("new_dns_read_at", type_=Text), _while_recent("dns_read_at")),
    )
)


def save_facts(connection: Connection, facts: Mapping[str, DnsFacts], now: float) -> None:
    """Where a query failed, the last answer stands if it is recent, and otherwise the field is null."""
    at, oldest = stamp(now), stamp(max(0, now - KEEP_DAYS * DAY))
    parameters = {
        one: {f"new_{name}": value for name, value in one.as_fields(at).items()}
        | {"has_dmarc": one.dmarc is not None, "oldest": oldest}
        for one in set(facts.values())
    }
    if facts:
        connection.execute(_SAVE, [{"key": domain, **parameters[facts[domain]]} for domain in sorted(facts)])


def clear_dead_names(connection: Connection, night: int, at: str) -> None:
    """Set the facts of the names that this night found not to exist, or to be lame for good.

    This waits for the night's verdict, since a resolver that filters denies names that do exist.
    """
    is_missing = and_(_record.reason == Reason.NO_SUCH_NAME.value, _record.unseen_nights == 0)
    is_lame = and_(_record.reason == Reason.LAME.value, _record.dns_read_at.is_not(None))
    values = {name: case((is_missing, value)) for name, value in NOTHING.as_fields(at).items() if value is not None}
    values["dnssec"] = case((is_missing, False), else_=_record.dnssec)
    connection.execute(
        update(records).where(_record.night == night, or_(is_missing, is_lame)).values(**values, dmarc=None)
    )
