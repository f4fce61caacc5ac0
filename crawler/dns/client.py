"""Ask the recursive resolvers one question, with retransmission, failover and TCP.

c-ares, the usual library, retransmits by itself after as little as 250 ms, so its packets can be neither counted nor
kept from a full resolver. dnspython takes several times the CPU for each query.
"""

from collections import Counter
from contextlib import closing

from crawler.core.settings import CrawlSettings
from crawler.core.status import Reason
from crawler.dns.messages import FORMERR, NOERROR, NXDOMAIN, SERVFAIL, RecordType, Reply, write_question
from crawler.dns.overload import PROBE_SECONDS, OverloadGuard
from crawler.dns.pacer import Pacer, Priority
from crawler.dns.servers import DnsServer, Query, find_servers

MAX_QUERY_SECONDS = 8.0
MAX_PACKETS = 2  # Unanswered ones, for one query. With more resolvers than this, each gets one.
MAX_DROPPED = 2  # Further packets, for those that a full resolver may have dropped.

Answer = tuple[str, ...] | Reason  # At least one record, or why there is none.


class DnsClient:
    def __init__(self, settings: CrawlSettings, counters: Counter[str]) -> None:
        # The preferred one first.
        self._servers = [DnsServer(address) for address in find_servers(settings.nameserver)]
        self._packets = max(MAX_PACKETS, len(self._servers))
        self._seconds = min(MAX_QUERY_SECONDS, settings.timeout) / self._packets
        self._pacer = Pacer(settings.dns_rate, counters)
        self._guard = OverloadGuard(self._pacer, self._is_answered, counters)

    async def close(self) -> None:
        await self._guard.close()
        self._pacer.close()
        for server in self._servers:
            server.close()

    async def ask(self, host: str, kind: RecordType, priority: Priority, *, retransmit: bool = True) -> Answer:
        try:
            query = Query(write_question(host, kind))
        except ValueError:  # A link's host can be one that DNS cannot spell.
            return Reason.NO_SUCH_NAME
        try:
            reply = await self._exchange(host, query, priority, self._packets if retransmit else 1)
        finally:
            query.close()
        if reply is None:
            return Reason.DNS_TIMEOUT
        if reply.code == NOERROR:
            return reply.records or Reason.NO_ADDRESS
        return Reason.NO_SUCH_NAME if reply.code == NXDOMAIN else Reason.DNS_FAILURE

    async def _exchange(self, host: str, query: Query, priority: Priority, packets: int) -> Reply | None:
        """Try the resolvers in turn. One that refuses is not asked again, and SERVFAIL is final."""
        servers, dropped = self._servers.copy(), 0
        while servers and packets:
            server, replies, edns = servers[0], servers[0].replies, servers[0].edns
            await self._pacer.send(query, server, self._seconds, priority)
            priority = min(priority, Priority.FOLLOW_UP)
            if query.reply is None:
                self._guard.note_unanswered(host)
                if dropped < MAX_DROPPED and self._guard.may_have_dropped(query.sent_at):
                    dropped += 1
                else:
                    packets -= 1
                if server.replies == replies:  # It has answered nothing else either.
                    self._demote(server)
                servers.append(servers.pop(0))
                continue
            (server, reply), query.reply = query.reply, None
            if reply.truncated:
                await self._pacer.send(Query(query.question), None, 0, priority)
                return await server.ask_over_tcp(query.question, self._seconds)
            if reply.code in (NOERROR, NXDOMAIN, SERVFAIL):
                return reply
            query.close()
            if not (reply.code == FORMERR and edns):  # That one is asked again without EDNS.
                servers = [other for other in servers if other is not server]
                self._demote(server)
        return None if servers else Reply(SERVFAIL)

    def _demote(self, server: DnsServer) -> None:
        self._servers.remove(server)
        self._servers.append(server)

    async def _is_answered(self, host: str) -> bool:
        with closing(Query(write_question(host, RecordType.A))) as query:
            await self._pacer.send(query, self._servers[0], PROBE_SECONDS, Priority.URGENT)
            return query.reply is not None
