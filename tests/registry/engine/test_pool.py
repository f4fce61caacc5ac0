import asyncio
import os
import resource
import signal
from pathlib import Path

import pytest

from crawler.core.errors import CensusError, InputError
from crawler.core.web import Response
from registry.engine.pool import ModelProcess, Workers


def response(html):
    return Response("http://sito.it/", 200, (("content-type", "text/html"),), html.encode())


def worker_ids(workers):
    parent = workers._models._process.pid
    return [int(pid) for pid in Path(f"/proc/{parent}/task/{parent}/children").read_text().split()]


async def titles(workers, pages):
    return [page and page.title for page in await asyncio.gather(*(workers.read(response(html)) for html in pages))]


async def test_a_page_that_breaks_a_limit_costs_itself_alone():
    # Each paragraph reopens every one of the unclosed formatting tags.
    bomb = "".join(f"<p><b id={number}>x</p>" for number in range(6000))
    async with Workers(1, ModelProcess.start()) as workers:
        found = await titles(workers, ["<title>before</title>", f"<title>bomb</title>{bomb}", "<title>after</title>"])
        assert found == ["before", None, "after"]
        assert workers.counters["worker_limits"] == 1


async def test_a_page_is_not_blamed_for_a_worker_that_was_already_full():
    async with Workers(1, ModelProcess.start()) as workers:
        await titles(workers, ["<p>warm"])
        [pid] = worker_ids(workers)
        nearly_full = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize() + (8 << 20)
        resource.prlimit(pid, resource.RLIMIT_AS, (nearly_full, nearly_full))
        assert await titles(workers, ["<title>large</title>" + "<p><b>x</b>" * 100_000]) == ["large"]
        assert (workers.counters["workers_replaced"], workers.counters["worker_limits"]) == (1, 0)


async def test_a_killed_worker_is_replaced_and_its_jobs_are_done():
    async with Workers(2, ModelProcess.start()) as workers:
        await titles(workers, ["<p>warm"] * 4)
        victim, survivor = worker_ids(workers)
        os.kill(victim, signal.SIGSTOP)
        reading = asyncio.ensure_future(titles(workers, [f"<title>{number}</title>" for number in range(40)]))
        await asyncio.sleep(0.05)
        os.kill(victim, signal.SIGKILL)
        assert await reading == [str(number) for number in range(40)]
        assert survivor in worker_ids(workers)
        assert workers.counters["workers_replaced"] == 1


async def test_losing_every_process_is_a_failure_and_not_a_wait():
    async with Workers(1, ModelProcess.start()) as workers:
        await titles(workers, ["<p>warm"])
        for pid in (workers._models._process.pid, *worker_ids(workers)):
            os.kill(pid, signal.SIGKILL)
        with pytest.raises(CensusError, match="has died"):
            await titles(workers, ["<p>late"])


async def test_a_bad_model_is_the_users_error(tmp_path):
    (tmp_path / "model").write_text("not a model")
    with pytest.raises(InputError, match="model"):
        async with Workers(1, ModelProcess.start(tmp_path / "model")):
            pass
