import asyncio
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager

import dns.message
import dns.rrset
import pytest

from crawler.core.errors import InputError
from crawler.core.settings import CrawlSettings
from crawler.core.status import Reason
from crawler.dns import Resolver, servers
from support.unbound import unbound
from support.web import CLOSED_ADDRESS, LocalWeb

FOUND = ("192.0.2.1",)


def answer(query, code=0):
    reply = dns.message.make_response(query, recursion_available=True)
    reply.set_rcode(code)
    if not code and (question := query.question[0]).rdtype == dns.rdatatype.A:
        reply.answer.append(dns.rrset.from_text(question.name, 60, "IN", "A", *FOUND))
    return reply


class Scripted(asyncio.DatagramProtocol):
    """`script` gives the replies to send at once for a query."""

    def __init__(self, script):
        self.script, self.queries = script, []

    def connection_made(self, transport):
        self.transport, self.port = transport, transport.get_extra_info("sockname")[1]
        self.name = f"127.0.0.1:{self.port}"

    def datagram_received(self, packet, sender):
        self.queries.append(query := dns.message.from_wire(packet))
        for reply in self.script(query):
            self.transport.sendto(reply.to_wire(), sender)


@pytest.fixture
async def serve():
    async with AsyncExitStack() as stack:

        async def start(script=lambda query: [answer(query)]):
            loop = asyncio.get_running_loop()
            transport, server = await loop.create_datagram_endpoint(lambda: Scripted(script), ("127.0.0.1", 0))
            stack.callback(transport.close)
            return server

        yield start


@asynccontextmanager
async def resolver(*names, counters=None, **settings):
    counters = Counter() if counters is None else counters
    made = Resolver(CrawlSettings(",".join(names), **settings), lambda address: True, counters)
    try:
        yield made
    finally:
        await made.close()


@pytest.mark.parametrize("fault", ["refused", "silent", "closed"])
async def test_the_next_resolver_takes_over_and_is_kept(serve, fault):
    bad, good = await serve(lambda query: [answer(query, 5)] * (fault == "refused")), await serve()
    if fault == "closed":
        bad.transport.close()
        await asyncio.sleep(0)
    async with resolver(bad.name, good.name, timeout=1 if fault == "silent" else 8) as asking:
        assert [(await asking.resolve(f"{name}.it")).apex for name in "abc"] == [FOUND] * 3
    assert {query.question[0].name.to_text() for query in bad.queries} <= {"a.it.", "www.a.it."}


async def test_refusals_all_round_and_servfail_are_failures_and_cost_one_packet_each(serve):
    for code, packets in ((5, [1, 1]), (2, [1, 0])):
        both = [await serve(lambda query, code=code: [answer(query, code)]) for _ in range(2)]
        async with resolver(*(server.name for server in both)) as asking:
            assert await asking.addresses("a.it") is Reason.DNS_FAILURE
        assert [len(server.queries) for server in both] == packets


async def test_a_late_reply_to_the_first_packet_counts(serve):
    server = await serve(lambda query: [answer(server.queries[0])] * (len(server.queries) == 2))
    async with resolver(server.name, timeout=1) as asking:
        assert await asking.addresses("a.it") == FOUND


async def test_replies_with_another_id_or_question_are_ignored(serve):
    def script(query):
        other_id, other_name = answer(query, 3), answer(dns.message.make_query("b.it", "A", id=query.id), 3)
        other_id.id ^= 1
        return [other_id, other_name, answer(query)]

    async with resolver((await serve(script)).name) as asking:
        assert await asking.addresses("a.it") == FOUND


async def test_a_server_without_edns_is_asked_again_without_it(serve):
    server = await serve(lambda query: [answer(query, int(query.edns >= 0))])
    async with resolver(server.name) as asking:
        assert [await asking.addresses(host) for host in ("a.it", "b.it")] == [FOUND] * 2
    assert [query.edns for query in server.queries] == [0, -1, -1]


async def test_queries_under_way_survive_a_change_of_socket(serve, monkeypatch):
    monkeypatch.setattr(servers, "QUERIES_A_SOCKET", 3)
    server = await serve()
    async with resolver(server.name) as asking:
        assert await asyncio.gather(*(asking.addresses(f"n{n}.it") for n in range(20))) == [FOUND] * 20
    assert len(server.queries) == 20


async def test_every_packet_counts_towards_the_rate_even_after_a_stall(serve, monkeypatch):
    server, counters, sent, send = await serve(lambda query: []), Counter(), [], servers.DnsServer.send
    monkeypatch.setattr(servers.DnsServer, "send", lambda *args: (sent.append(time.monotonic()), send(*args)))
    async with resolver(server.name, counters=counters, timeout=0.1, dns_rate=30) as asking:
        asyncio.get_running_loop().call_later(0.2, time.sleep, 0.5)
        found = await asyncio.gather(*(asking.resolve(f"n{n}.it") for n in range(15)))
    assert {one.reason for one in found} == {Reason.DNS_TIMEOUT}
    assert len(sent) == counters["dns_queries"] == 3 * 15
    assert max(sum(start <= moment < start + 1 for moment in sent) for start in sent) <= 32


def test_the_systems_resolvers_are_all_used(tmp_path, monkeypatch):
    monkeypatch.setattr(servers, "RESOLV_CONF", path := tmp_path / "resolv.conf")
    assert servers.find_servers(None) == [("127.0.0.1", 53)]
    path.write_text("# nameserver 192.0.2.9\nsearch a.it\nnameserver 192.0.2.1 # ours\nnameserver\nnameserver ::1\n")
    assert servers.find_servers(None) == [("192.0.2.1", 53), ("::1", 53)]
    assert servers.find_servers("[::1]:5353, 192.0.2.1") == [("::1", 5353), ("192.0.2.1", 53)]
    with pytest.raises(InputError, match="not an IP address"):
        servers.find_servers("192.0.2.1,dns.example")


async def test_unbound_gives_a_long_answer_over_tcp():
    texts = [f'"verification={number}{"x" * 200}"' for number in range(8)]
    with LocalWeb() as web:
        web.add("a.it", address=CLOSED_ADDRESS, records={"TXT": [*texts, '"v=spf1 " "-all"']})
        with unbound(web) as nameserver:
            async with resolver(nameserver, counters=(counters := Counter())) as asking:
                assert "v=spf1 -all" in await asking.query("a.it", "TXT")
    assert counters["dns_queries"] == 2


async def test_a_full_unbound_loses_no_healthy_name(monkeypatch):
    """Its limit, the time that it waits for a silent zone and our own waits are all a fraction of the usual."""
    monkeypatch.setattr("crawler.dns.overload.UNANSWERED", 3)
    monkeypatch.setattr("crawler.dns.overload.PAUSE_SECONDS", 1)
    silent, healthy = ([f"{kind}{number}.it" for number in range(60)] for kind in ("silent", "healthy"))
    counters = Counter()
    with LocalWeb() as web:
        for name in healthy:
            web.add(name, address=CLOSED_ADDRESS)
        with unbound(web, silent, ["wait-limit: 40", "outbound-msg-retry: 2"]) as nameserver:
            async with resolver(nameserver, counters=counters, timeout=2.4, dns_rate=400) as asking:
                first = [asyncio.create_task(asking.resolve(name)) for name in silent[:5]]
                await asyncio.sleep(1.6)  # The guard wakes while the resolver still has room.
                found = await asyncio.gather(*map(asking.resolve, silent[5:45] + healthy), *first)
    assert counters["dns_pauses"]
    assert [one.address for one in found[40:100]] == [CLOSED_ADDRESS] * 60
