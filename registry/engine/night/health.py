"""The night's verdict on itself. A trouble is ours, and must not be read as change in the web."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, case, func, or_, select, update

from crawler.core.status import Reason, Status
from registry.engine.night.outcomes import ANSWERED, DENIALS, DNS_FAULTS
from registry.store.tables.nights import nights, work
from registry.store.work import UNRESOLVED, WorkState

FEWEST = 10  # Fewer domains than this are the sites' own doing, unless they are the whole list.
DNS_SHARE = 0.2
LOST_SHARE = 0.1
UNSEEN_SHARE = 0.5
REFUSED_SHARE = 0.7
BLOCKED_SHARE = 0.5
HOST_SHARE = 0.001  # Of the night's names. Among millions, some small host is down every night.
FAULT_SHARE = 0.01
HOSTS_NAMED = 20

_PUSHBACK = (Reason.BLOCKED, Reason.RATE_LIMITED, Reason.RETRY_AFTER, Reason.BOT_WALL, Reason.ERROR_PAGE)
_BY_CHOICE = (Reason.OPTED_OUT, Reason.ROBOTS, Reason.CRAWL_DELAY)
_FAILURES = [reason for reason in Reason if reason.status is Status.UNSEEN and reason not in _BY_CHOICE]


def add_trouble(connection: Connection, night: int, kind: str, message: str) -> None:
    """Note the first trouble of a kind that is found during the night."""
    this = nights.c.id == night
    troubles = connection.execute(select(nights.c.troubles).where(this).with_for_update()).scalar_one()
    if all(trouble["kind"] != kind for trouble in troubles):
        connection.execute(update(nights).where(this).values(troubles=[*troubles, {"kind": kind, "message": message}]))


def judge(connection: Connection, night: int) -> set[str]:
    """Note the troubles that the whole night shows, and return the kinds of all that it has."""
    this = nights.c.id == night
    done = connection.execute(select(nights.c.done).where(this)).scalar_one()
    for kind, message in (*_overall_troubles(connection), *_blocking_hosts(connection, done)):
        add_trouble(connection, night, kind, message)
    return {trouble["kind"] for trouble in connection.execute(select(nights.c.troubles).where(this)).scalar_one()}


def _overall_troubles(connection: Connection) -> Iterator[tuple[str, str]]:
    query = select(work.c.was, work.c.reason, func.count()).where(work.c.state == WorkState.DONE)
    tonight, of_known_sites = Counter[str](), Counter[str]()
    for was, reason, count in connection.execute(query.group_by(work.c.was, work.c.reason)):
        tonight[reason] += count
        if was in ANSWERED:
            of_known_sites[reason] += count

    def too_many(among: Counter[str], reasons: Sequence[Reason], share: float) -> str | None:
        count, total = sum(among[reason] for reason in reasons), among.total()
        if count > share * total and (count >= FEWEST or count == total >= 3):
            commonest = max(reasons, key=lambda reason: among[reason])
            return f"{count:,} of {total:,} ({count / total:.0%}, mostly {commonest})"
        return None

    if found := too_many(tonight, DNS_FAULTS, DNS_SHARE):
        yield "resolver", f"the resolver failed on {found} names"
    if found := too_many(of_known_sites, DENIALS, LOST_SHARE):
        yield "resolver", f"the resolver may be filtering: it denies {found} names that had a site"
    if tonight.total() >= 10 * FEWEST and (found := too_many(tonight, DENIALS, 0.95)):
        yield "resolver", f"the resolver may be filtering: it denies {found} names"
    if found := too_many(of_known_sites, _FAILURES, LOST_SHARE):
        yield "unseen", f"a jump in unseen: {found} names that had a site could not be read"
    if tonight.total() >= 2 * FEWEST and (found := too_many(tonight, _FAILURES, UNSEEN_SHARE)):
        yield "unseen", f"{found} names could not be read"
    dialled = Counter({reason: count for reason, count in tonight.items() if reason not in (*DENIALS, *DNS_FAULTS)})
    if dialled.total() >= 2 * FEWEST and (found := too_many(dialled, (Reason.REFUSED,), REFUSED_SHARE)):
        yield "network", f"a firewall may be in our way: connections were refused for {found} names with an address"
    if found := too_many(tonight, (Reason.SET_ASIDE, Reason.UNREADABLE), FAULT_SHARE):
        yield "faults", f"{found} names were lost to faults or limits of tld-census; see the log"


def _blocking_hosts(connection: Connection, done: int) -> Iterator[tuple[str, str]]:
    """Addresses that newly turn us away. One that always has is in the figures as unseen, and is no alarm."""
    first_try, had_site = work.c.was.is_(None), work.c.was.in_([status.value for status in ANSWERED])
    failed, pushed_back = (work.c.reason.in_([r.value for r in reasons]) for reasons in (_FAILURES, _PUSHBACK))
    lost = func.sum(case((or_(had_site & failed, first_try & pushed_back), 1), else_=0))
    query = (
        select(work.c.address, lost, func.count())
        .where(work.c.state == WorkState.DONE, work.c.address != UNRESOLVED)
        .group_by(work.c.address)
        .having(lost >= max(FEWEST, HOST_SHARE * done), lost > BLOCKED_SHARE * func.count())
        .order_by(lost.desc(), work.c.address)
    )
    if hosts := connection.execute(query).all():
        named = ", ".join(f"{address} ({count:,} of {total:,} names)" for address, count, total in hosts[:HOSTS_NAMED])
        more = f" and {len(hosts) - HOSTS_NAMED:,} more" if len(hosts) > HOSTS_NAMED else ""
        yield "blocking", f"hosts that seem to block us: {named}{more}"
