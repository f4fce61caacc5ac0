"""Judge a night by its results. A trouble is ours, and must not be read as change in the web."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from crawler.core.status import DENIALS, DNS_FAULTS, Reason, Status
from registry.engine.writing.notices import HostNotice
from registry.store import nights, tries

FEWEST = 10  # Fewer domains than this are the sites' own doing, unless they are the whole list.
NEW_DNS_SHARE = 0.2
DNS_SHARE = 0.5
DENIED_SHARE = 0.95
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
_WITHOUT_VISIT = (*DENIALS, *DNS_FAULTS, Reason.LAME, Reason.OUTSIDE_NETWORKS, Reason.OPTED_OUT)


@dataclass
class _Results:
    """Some of the names that were looked up tonight.

    A name without an address is done at once, and the others only if the night has time. So the names that still wait
    belong in each denominator.
    """

    done: Counter[str] = field(default_factory=Counter)
    waiting: int = 0
    waiting_untested: int = 0  # Those of them whose address gave no page tonight.

    @property
    def total(self) -> int:
        return self.done.total() + self.waiting

    @property
    def with_address(self) -> int:
        return self.total - sum(self.done[reason] for reason in _WITHOUT_VISIT)

    def too_many(self, reasons: Collection[Reason], share: float, among: int | None = None) -> str | None:
        """Describe the names with these reasons if they are over `share` of all, or of `among`."""
        total = self.total if among is None else among
        count = sum(self.done[reason] for reason in reasons)
        visited = sum(self.done[reason] for reason in reasons if reason not in _WITHOUT_VISIT)
        # The names on untested addresses are taken to fare as the others did.
        expected = count + visited * self.waiting_untested / max(1, self.with_address - self.waiting_untested)
        if expected > share * total and (count >= FEWEST or count == total >= 3):
            commonest, judged = max(reasons, key=lambda reason: self.done[reason]), round(total * count / expected)
            return f"{count:,} of {judged:,} ({count / judged:.0%}, mostly {commonest})"
        return None


def check_health(connection: Connection, night: int, notices: Sequence[HostNotice]) -> set[str]:
    """Note the troubles that the whole night shows, and return the kinds of all that it has."""
    row = nights.find_night(connection, night)
    everything, fresh, known_sites = _count(connection)
    troubles = list(_overall_troubles(everything, fresh, known_sites))
    if row.done < row.names and all(reason in _WITHOUT_VISIT for reason in everything.done):
        troubles.append(("unreached", f"the night ended before it visited any of its {row.names:,} names"))
    troubles += [("blocking", message) for message in _blocking_hosts(connection, notices, HOST_SHARE * row.done)]
    for kind, message in troubles:
        nights.add_trouble(connection, night, kind, message)
    return nights.trouble_kinds(connection, night)


def _count(connection: Connection) -> tuple[_Results, _Results, _Results]:
    """All names; those that are not failing DNS for a second time; and those of the latter that had a site."""
    everything, fresh, known_sites = _Results(), _Results(), _Results()
    for result in tries.count_results(connection):
        if result.reason != Reason.LAME:
            everything.done[result.reason] += result.names
            if not (result.failed_dns_before and result.reason in DNS_FAULTS):
                for results in (fresh, known_sites) if result.had_site else (fresh,):
                    results.done[result.reason] += result.names
    for waiting in tries.count_resolved_waiting(connection):
        for results in (everything, fresh, known_sites) if waiting.had_site else (everything, fresh):
            results.waiting += waiting.names
            results.waiting_untested += 0 if waiting.address_works else waiting.names
    return everything, fresh, known_sites


def _overall_troubles(everything: _Results, fresh: _Results, known_sites: _Results) -> Iterator[tuple[str, str]]:
    if found := everything.too_many(DNS_FAULTS, DNS_SHARE) or fresh.too_many(DNS_FAULTS, NEW_DNS_SHARE):
        yield "resolver", f"the resolver failed on {found} names"
    if found := known_sites.too_many(DENIALS, LOST_SHARE):
        yield "resolver", f"the resolver may be filtering: it denies {found} names that had a site"
    if everything.total >= 10 * FEWEST and (found := everything.too_many(DENIALS, DENIED_SHARE)):
        yield "resolver", f"the resolver may be filtering: it denies {found} names"
    if found := known_sites.too_many(_FAILURES, LOST_SHARE):
        yield "unseen", f"a jump in unseen: {found} names that had a site could not be read"
    if everything.total >= 2 * FEWEST and (found := everything.too_many(_FAILURES, UNSEEN_SHARE)):
        yield "unseen", f"{found} names could not be read"
    dialled = everything.with_address
    if dialled >= 2 * FEWEST and (found := everything.too_many((Reason.REFUSED,), REFUSED_SHARE, dialled)):
        yield "network", f"a firewall may be in our way: connections were refused for {found} names with an address"
    if found := everything.too_many((Reason.SET_ASIDE, Reason.UNREADABLE), FAULT_SHARE):
        yield "faults", f"{found} names were lost to faults or limits of tld-census; see the log"


def _blocking_hosts(connection: Connection, notices: Sequence[HostNotice], fewest: float) -> Iterator[str]:
    """Describe the hosts that newly turn us away. One that always has is in the figures as unseen, and is no alarm."""
    if hosts := tries.addresses_that_fail(connection, _FAILURES, _PUSHBACK, max(FEWEST, fewest), BLOCKED_SHARE):
        yield f"hosts that seem to block us: {_listed([(address, lost, tried) for address, lost, tried in hosts])}"
    if shown := [(notice.host, len(notice.held), notice.sites) for notice in notices if len(notice.held) >= fewest]:
        yield f"hosts that show a notice in place of their sites, whose records stand: {_listed(shown)}"


def _listed(hosts: Sequence[tuple[str, int, int]]) -> str:
    return list_hosts([f"{host} ({count:,} of {total:,} names)" for host, count, total in hosts])


def list_hosts(hosts: Sequence[str]) -> str:
    more = f" and {len(hosts) - HOSTS_NAMED:,} more" if len(hosts) > HOSTS_NAMED else ""
    return ", ".join(hosts[:HOSTS_NAMED]) + more
