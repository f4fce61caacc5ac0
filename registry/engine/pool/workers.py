"""Hand pages and sites to the worker processes, and replace a worker that dies."""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, cast

import msgspec

from crawler.core.errors import CensusError
from crawler.core.site import Page, Site
from crawler.core.status import Reason, Status
from crawler.core.web import Response
from registry.core.packing import PackedRecord, pack
from registry.engine.analysis import describe
from registry.engine.pool.lazy_decoding import decode_contents, decode_site
from registry.engine.pool.messages import HEAD, READ_CPU_SECONDS, MessageKind, frame
from registry.engine.pool.models import PARENT_DIED, ModelProcess

log = logging.getLogger(__name__)

PIPELINE = 8  # Jobs sent ahead to one worker, so that it never waits for us.
BYTES_A_WORKER = 8 << 20  # Of jobs in hand. Past this, further bodies stay compressed, or unread.
_pages, _packed_records = msgspec.msgpack.Decoder(Page), msgspec.msgpack.Decoder(PackedRecord)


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
            elif self.leaving and not self.jobs[0].suspect:
                self.jobs[0].suspect = True  # Earlier jobs may have used the memory, so a new worker tries it again.
            else:
                self._answered(self.jobs.popleft(), kind, payload)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost(self)


class Workers:
    """`async with Workers(...) as workers`. Leaving closes the handle on the models too."""

    version: str  # Of the model and dictionaries.

    def __init__(self, count: int, models: ModelProcess) -> None:
        self.count, self._models = count, models
        self.counters: Counter[str] = Counter()
        self._waiting: deque[_Job] = deque()
        self._channels: list[_Channel] = []
        self._starting: set[asyncio.Task[None]] = set()
        self._failure: CensusError | None = None
        self._bytes = 0  # Of the jobs that are not answered.
        self._wanting_room: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> Self:
        try:
            self.version = await asyncio.to_thread(self._models.wait)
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
        await asyncio.to_thread(self._models.close)

    @property
    def congested(self) -> bool:
        """Whether more visits would only wait longer."""
        return len(self._waiting) + len(self._wanting_room) > PIPELINE * self.count

    async def wait_for_room(self) -> None:
        """Return when the jobs in hand are few enough bytes to take another page."""
        if self._bytes < BYTES_A_WORKER * self.count and not self._wanting_room:
            return
        self._wanting_room.append(room := asyncio.get_running_loop().create_future())
        try:
            await room
        finally:
            asyncio.get_running_loop().call_soon(self._make_room)  # By then the caller has handed in its page.

    def _make_room(self) -> None:
        while self._wanting_room and self._wanting_room[0].done():
            self._wanting_room.popleft()
        if self._wanting_room and (self._failure or self._bytes < BYTES_A_WORKER * self.count):
            self._wanting_room[0].set_result(None)

    async def read(self, response: Response) -> Page | None:
        page = await self.read_lazily(response)
        return decode_contents(page) if page else None

    async def read_lazily(self, response: Response) -> Page | None:
        answer = await self._submit(MessageKind.READ, msgspec.msgpack.encode(response), response.url)
        return _pages.decode(answer) if answer else None

    async def analyse(self, site: Site) -> PackedRecord:
        if site.status is not Status.ACTIVE:
            return pack(describe(site), decode_site(site))
        if answer := await self._submit(MessageKind.ANALYSE, msgspec.msgpack.encode(site), site.domain):
            return _packed_records.decode(answer)
        return pack(describe(Site(site.domain, Reason.UNREADABLE, addresses=site.addresses)))

    async def reanalyse(self, domain: str, packed_site: bytes) -> PackedRecord | None:
        answer = await self._submit(MessageKind.REANALYSE, packed_site, domain)
        return _packed_records.decode(answer) if answer else None

    async def _submit(self, kind: MessageKind, payload: bytes, about: str) -> bytes | None:
        if self._failure:
            raise self._failure
        job = _Job(about, frame(kind, payload), asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        self._dispatch()
        self._bytes += len(job.message)
        del payload
        try:
            return await job.answer
        finally:
            self._bytes -= len(job.message)
            self._make_room()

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
            self._fail(CensusError(PARENT_DIED))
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
        try:
            ours = self._models.fork_worker()
        except CensusError as error:
            self._fail(error)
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
