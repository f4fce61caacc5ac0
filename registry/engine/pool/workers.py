"""Hand pages and sites to the worker processes, and replace a worker that dies."""

import asyncio
import json
import logging
import socket
import subprocess
import sys
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self, cast

import msgspec

from crawler.core.errors import CensusError, InputError
from crawler.core.site import Page, Site
from crawler.core.status import Reason, Status
from crawler.core.web import Response
from registry.engine.analysis import describe
from registry.engine.pool.lazy_decoding import unseal, unseal_site
from registry.engine.pool.messages import HEAD, READ_CPU_SECONDS, MessageKind, frame
from registry.store.packing import PackedRecord, pack

log = logging.getLogger(__name__)

PIPELINE = 8  # Jobs sent ahead to one worker, so that it never waits for us.
_PARENT_DIED = "the parent of the worker processes has died"
_pages, _findings = msgspec.msgpack.Decoder(Page), msgspec.msgpack.Decoder(PackedRecord)


@dataclass(slots=True)
class _Job:
    about: str
    message: bytes
    answer: asyncio.Future[bytes | None]
    suspect: bool = False


class _Channel(asyncio.Protocol):
    """One worker, which answers its jobs in order."""

    def __init__(self, answered: Callable[[_Job, int, bytes], None], lost: Callable[["_Channel"], None]) -> None:
        self._answered, self._lost = answered, lost
        self._buffer = bytearray()
        self.jobs: deque[_Job] = deque()
        self.busy_since = 0.0
        self.started = self.leaving = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast("asyncio.Transport", transport)

    def send(self, job: _Job) -> None:
        if not self.jobs:
            self.busy_since = time.monotonic()
        self.jobs.append(job)
        if not self.transport.is_closing():
            self.transport.write(job.message)

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        while len(self._buffer) >= HEAD.size:
            kind, length = HEAD.unpack_from(self._buffer)
            if len(self._buffer) < (end := HEAD.size + length):
                return
            payload = bytes(self._buffer[HEAD.size : end])
            del self._buffer[:end]
            self.busy_since, self.leaving = time.monotonic(), kind == MessageKind.EXHAUSTED
            if kind == MessageKind.READY:
                self.started = True
            else:
                self._answered(self.jobs.popleft(), kind, payload)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost(self)


class Workers:
    """`async with Workers(...) as workers`. The models start loading at once, beside whatever comes before that."""

    version: str  # Of the model and dictionaries.

    def __init__(self, count: int, model: Path | None = None, dictionaries: Path | None = None) -> None:
        self.count = count
        self.counters: Counter[str] = Counter()
        self._waiting: deque[_Job] = deque()
        self._channels: list[_Channel] = []
        self._starting: set[asyncio.Task[None]] = set()
        self._failure: CensusError | None = None
        self._control, theirs = socket.socketpair()
        with theirs:
            arguments = [str(theirs.fileno()), str(model or ""), str(dictionaries or "")]
            self._parent = subprocess.Popen(
                # -P: a folder named `dictionaries` where the user stands must not hide our package.
                [sys.executable, "-P", "-m", "registry.engine.pool.parent", *arguments],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )

    def wait_for_models(self) -> str:
        """Block until the models are loaded, and return their version."""
        if not hasattr(self, "version"):
            with self._control.makefile("rb") as lines:
                greeting = json.loads(lines.readline() or '{"error": "the worker processes could not start"}')
            if "error" in greeting:
                raise (InputError if greeting.get("input") else CensusError)(greeting["error"])
            self.version = greeting["version"]
        return self.version

    async def __aenter__(self) -> Self:
        try:
            await asyncio.to_thread(self.wait_for_models)
            for _ in range(self.count):
                await self._start_worker()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._failure = CensusError("the worker processes have stopped")
        await asyncio.gather(*self._starting)
        for channel in list(self._channels):
            channel.transport.abort()
        await asyncio.to_thread(self.close)

    def close(self) -> None:
        """For a pool that was never entered. Leaving one calls it too."""
        if not hasattr(self, "version"):
            self._parent.kill()
        self._control.close()
        with suppress(subprocess.TimeoutExpired):
            self._parent.wait(READ_CPU_SECONDS)

    @property
    def congested(self) -> bool:
        """Whether more visits would only wait longer."""
        return len(self._waiting) > PIPELINE * self.count

    async def read(self, response: Response) -> Page | None:
        page = await self.read_sealed(response)
        return unseal(page) if page else None

    async def read_sealed(self, response: Response) -> Page | None:
        answer = await self._submit(MessageKind.READ, msgspec.msgpack.encode(response), response.url)
        return _pages.decode(answer) if answer else None

    async def analyse(self, site: Site) -> PackedRecord:
        if site.status is not Status.ACTIVE:
            return pack(describe(site), unseal_site(site))
        if answer := await self._submit(MessageKind.ANALYSE, msgspec.msgpack.encode(site), site.domain):
            return _findings.decode(answer)
        return pack(describe(Site(site.domain, Reason.UNREADABLE, addresses=site.addresses)))

    async def reanalyse(self, domain: str, packed_site: bytes) -> PackedRecord | None:
        answer = await self._submit(MessageKind.REANALYSE, packed_site, domain)
        return _findings.decode(answer) if answer else None

    async def _submit(self, kind: MessageKind, payload: bytes, about: str) -> bytes | None:
        if self._failure:
            raise self._failure
        job = _Job(about, frame(kind, payload), asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        self._dispatch()
        return await job.answer

    def _dispatch(self) -> None:
        while self._waiting and self._channels:
            channel = min(self._channels, key=lambda channel: len(channel.jobs))
            if len(channel.jobs) >= PIPELINE:
                return
            if not (job := self._waiting.popleft()).answer.done():
                channel.send(job)

    def _answered(self, job: _Job, kind: int, payload: bytes) -> None:
        if kind != MessageKind.DONE:
            self.counters["worker_errors" if kind == MessageKind.FAILED else "worker_limits"] += 1
            cause = payload.decode().strip() or "over the limit on time or memory"
            log.warning("%s could not be read: %s", job.about, cause)
        if not job.answer.done():
            job.answer.set_result(payload if kind == MessageKind.DONE else None)
        self._dispatch()

    def _lost(self, channel: _Channel) -> None:
        if not (channel.started or self._failure):  # Its jobs are not to blame.
            self._fail(CensusError(_PARENT_DIED))
        if channel in self._channels:
            self._channels.remove(channel)
        if self._failure:
            return
        jobs, channel.jobs = channel.jobs, deque()
        self.counters["workers_replaced"] += 1
        if jobs and not channel.leaving:
            # A quick death may not be the job's fault (an operator's kill, the kernel's), so it gets a second go.
            if jobs[0].suspect or time.monotonic() - channel.busy_since >= READ_CPU_SECONDS:
                self._answered(jobs.popleft(), MessageKind.EXHAUSTED, b"")
            else:
                jobs[0].suspect = True
        self._waiting.extendleft(reversed(jobs))
        task = asyncio.create_task(self._start_worker())
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)

    async def _start_worker(self) -> None:
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                socket.send_fds(self._control, [b"+"], [theirs.fileno()])
        except OSError:
            ours.close()
            self._fail(CensusError(_PARENT_DIED))
            return
        loop = asyncio.get_running_loop()
        _, channel = await loop.create_unix_connection(lambda: _Channel(self._answered, self._lost), sock=ours)
        if not channel.transport.is_closing():
            self._channels.append(channel)
            self._dispatch()

    def _fail(self, failure: CensusError) -> None:
        self._failure = failure
        for job in (*self._waiting, *(job for channel in self._channels for job in channel.jobs)):
            if not job.answer.done():
                job.answer.set_exception(failure)
