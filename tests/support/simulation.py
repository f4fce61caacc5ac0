"""Nights on a clock that the test controls: hours pass in a moment, and every run is the same.

The scheduler, a fetcher and the `LocalWeb`'s servers share one event loop, and talk over real loopback sockets. Time
stands still while any of them has work, and otherwise jumps to the next timer.
"""

import asyncio
import selectors
import socket
import time
from collections import Counter
from contextlib import ExitStack
from functools import cache
from unittest.mock import patch

from classify.classifier import SiteClassifier
from crawler.core.clock import stamp
from crawler.core.status import Status
from crawler.live import LiveCrawler
from registry.core.packing import pack
from registry.core.settings import NightSettings
from registry.engine.analysis import analyse
from registry.engine.fetching.client import SchedulerClient
from registry.engine.fetching.fetcher import Fetcher
from registry.engine.night.running import run_night
from registry.engine.night.staging import ListSelection
from registry.engine.night.start import Guards, start_night
from registry.engine.pipeline import Pipeline, alongside
from registry.engine.transport import messages
from registry.engine.transport.channel import SocketChannel
from registry.engine.writing.batch_writer import BatchWriter
from registry.store import Store
from support.commands import export
from support.crawling import read
from support.nights import write_list
from support.web import LocalWeb

HOUR = 3600


class _Selector(selectors.DefaultSelector):
    now = 1000.0

    def select(self, timeout=None):
        if not (events := super().select(0)) and timeout:
            self.now += timeout
        return events


class _Loop(asyncio.SelectorEventLoop):
    def run_in_executor(self, executor, function, *arguments):
        """At once, since time would run away from a thread."""
        done = self.create_future()
        self.call_soon(done.set_result, function(*arguments))
        return done


@cache
def _classifier():
    return SiteClassifier.load(None, None)


class _InlineWorkers:
    congested, counters = False, Counter()

    async def analyse(self, site):
        return pack(analyse(site, _classifier()), site if site.pages or site.status is Status.ACTIVE else None)


class _InlineTransport:
    def __init__(self, settings, addresses):
        self._settings, self._addresses = settings, addresses

    def offer(self, visit):
        self._channel.send(messages.Offer(visit.number))

    async def run(self, dispatcher):
        ours, theirs = socket.socketpair()
        self._channel = await SocketChannel.open(ours, messages.for_scheduler)
        scheduler = SchedulerClient(await SocketChannel.open(theirs, messages.for_fetcher))
        try:
            async with LiveCrawler(self._settings, read, throttle=scheduler, lookups=scheduler) as crawler:
                fetcher = Fetcher(Pipeline(crawler, _InlineWorkers()), scheduler, self._addresses)
                await alongside(dispatcher.serve(self._channel), fetcher.run())
        finally:
            await asyncio.gather(self._channel.close(), scheduler.channel.close())


class Simulation(ExitStack):
    """`web` is a LocalWeb, and `now` the time in seconds, which `time.monotonic` gives too."""

    def __init__(self, folder, db=None):
        super().__init__()
        self.folder, self.db = folder, db or str(folder / "census.db")
        self._selector, epoch = _Selector(), time.time() - _Selector.now
        self.enter_context(patch("time.monotonic", lambda: self.now))
        self.enter_context(patch("time.time", lambda: epoch + self.now))
        # Ticks that do nothing would be most of the cost of a long wait.
        self.enter_context(patch("registry.engine.night.running.POLL_SECONDS", 1.0))
        self.enter_context(patch("registry.engine.fetching.fetcher.LOAD_SECONDS", 1.0))
        self.loop = _Loop(self._selector)
        self.callback(self.loop.close)
        self.web = self.enter_context(LocalWeb(latency=0.05, loop=self.loop))

    @property
    def now(self):
        return self._selector.now

    def night(self, names=None, *, lasts=None, crawling=None, **night_settings):
        """Run a night, with a deadline if it `lasts` so many seconds, and return its row. `seconds` is what it took."""
        self._selector.now += 60
        self.web.requests.clear()
        began, settings = self.now, self.web.settings(**{"timeout": 2.0, **(crawling or {})})
        night_settings = NightSettings(deadline=lasts and time.time() + lasts, **night_settings)
        selection, version = ListSelection(write_list(self.folder, names or self.web.domains)), _classifier().version
        with Store.open(self.db, create=True) as store, store.night_lock():
            night = start_night(store, selection, Guards(), version=lambda: version, at=stamp(time.time()))
            with BatchWriter(store, night.id, version, night_settings, time.time) as writer:
                transport = _InlineTransport(settings, night_settings.addresses)
                row = self.loop.run_until_complete(run_night(settings, writer, transport, lambda night: None))
        self.seconds = self.now - began
        assert self.web.overlaps == 0 or settings.agreements
        return row

    def records(self, prefix=""):
        return [record for name, record in export(self.db).items() if name.startswith(prefix)]

    def count(self, field, prefix=""):
        return Counter(record[field] for record in self.records(prefix))

    def asked_at(self, address):
        return [asked for asked in self.web.requests if asked.address == address]
