"""Several gates on one real Redis, as several machines have them. Only least times are asserted."""

import asyncio
import itertools
import time
from contextlib import AsyncExitStack
from ipaddress import ip_network

import pytest

from crawler.core.settings import CrawlSettings, HostAgreement
from crawler.politeness.backoff import MAX_WAIT
from registry.engine.distributed.leases import RedisThrottle
from registry.engine.distributed.link import RedisLost, connect

HOST = "192.0.2.1"


class Machines(AsyncExitStack):
    def __init__(self, url):
        super().__init__()
        self.url, self.links = url, []

    async def attach(self, throttle):
        self.links.append(link := await self.enter_async_context(connect(self.url)))
        await link.appear(member := f"member{len(self.links)}")
        await throttle.attach(link, member)
        return throttle

    async def gates(self, count=2, **settings):
        return [await self.attach(RedisThrottle(CrawlSettings(**{"delay": 0.0, **settings}))) for _ in range(count)]


@pytest.fixture
async def machines(redis_server):
    async with Machines(redis_server.url) as made:
        yield made


async def ask(throttle, address, rest=0.0, lasts=0.0):
    ticket = await throttle.acquire(address)
    start = time.monotonic()
    await asyncio.sleep(lasts)
    end = time.monotonic()
    await throttle.release(address, ticket, rest, 0.0)
    return start, end


async def is_kept_waiting(task):
    await asyncio.wait([task], timeout=0.15)
    return not task.done()


async def test_an_address_gets_one_request_at_a_time_and_its_rest(machines):
    gates = await machines.gates(3, delay=0.01, neighbour_share=0.0)
    spans = sorted(await asyncio.gather(*(ask(throttle, HOST, 0.01, 0.005) for throttle in gates for _ in range(6))))
    assert min(later[0] - earlier[1] for earlier, later in itertools.pairwise(spans)) >= 0.0099


async def test_an_agreement_gives_its_lanes_to_all_machines_together(machines):
    one, other = await machines.gates(agreements=(HostAgreement(ip_network("192.0.2.0/24"), 0.0, 3),))
    tickets = [await throttle.acquire(HOST) for throttle in (one, other, one)]
    fourth = asyncio.create_task(other.acquire(HOST))
    assert await is_kept_waiting(fourth)
    await one.release(HOST, tickets[0], 0.0, 0.0)
    assert await fourth


@pytest.mark.parametrize(
    ("settings", "address"),
    [({"delay": 0.1}, "192.0.2.{}"), ({"delay": 0.1}, "2001:db8::{}"), ({"max_rate": 50}, "10.{}.0.1")],
)
async def test_neighbours_and_the_total_are_spaced_across_machines(machines, settings, address):
    gates, began = await machines.gates(3, **settings), time.monotonic()
    spans = await asyncio.gather(*(ask(gates[n % 3], address.format(n + 1)) for n in range(15)))
    assert all(start - began >= 0.02 * place - 0.003 for place, (start, _) in enumerate(sorted(spans)))


async def test_a_slow_down_holds_on_every_machine(machines):
    one, other = await machines.gates()
    ticket, began = await one.acquire(HOST), time.monotonic()
    await one.release(HOST, ticket, 0.0, 0.2)
    assert (await ask(other, HOST))[0] - began >= 0.2
    await one.release(HOST, await one.acquire(HOST), 0.0, 600.0)
    assert await other.acquire(HOST) is None
    assert other.ready_in(HOST) > MAX_WAIT


async def test_a_busy_machine_does_not_shut_another_out(machines):
    one, other = await machines.gates()
    ticket = await one.acquire(HOST)
    turn = asyncio.create_task(other.acquire(HOST))
    while not await machines.links[0].ask("LLEN", machines.links[0].key("queue", HOST)):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await one.release(HOST, ticket, 0.0, 0.0)
    again = asyncio.create_task(one.acquire(HOST))
    ticket = await turn
    assert not again.done()
    await other.release(HOST, ticket, 0.0, 0.0)
    assert await again


async def test_a_lease_ends_with_its_holder_who_then_gets_no_other(machines):
    one, other = await machines.gates()
    await one.acquire(HOST)
    waiting = asyncio.create_task(other.acquire(HOST))
    assert await is_kept_waiting(waiting)
    await machines.links[1].remove("member1")
    assert await waiting
    refused = asyncio.create_task(one.acquire("198.51.100.1"))
    assert await is_kept_waiting(refused)
    refused.cancel()


async def test_a_cancelled_wait_leaves_the_line(machines):
    one, other = await machines.gates()
    ticket = await one.acquire(HOST)
    waiting = asyncio.create_task(other.acquire(HOST))
    assert await is_kept_waiting(waiting)
    waiting.cancel()
    await one.release(HOST, ticket, 0.0, 0.0)
    await ask(one, HOST)
    assert await other.acquire(HOST)


async def test_a_restart_grants_nothing_to_old_members_and_keeps_slow_downs(machines, redis_server):
    (one,) = await machines.gates(1)
    await one.release(HOST, await one.acquire(HOST), 0.0, 600.0)
    redis_server.stop()
    redis_server.start()
    refused = asyncio.create_task(one.acquire("198.51.100.1"))
    assert await is_kept_waiting(refused)
    refused.cancel()
    with pytest.raises(RedisLost):
        await machines.links[0].renew("member1")
    await machines.attach(one)
    await one.acquire("198.51.100.1")
    (newcomer,) = await machines.gates(1)
    assert machines.links[0].life != machines.links[1].life
    assert await newcomer.acquire(HOST) is None
