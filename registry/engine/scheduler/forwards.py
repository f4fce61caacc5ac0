"""Read a site once a night, however many names forward to it."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from crawler.core.urls import url_key
from registry.core.packing import unpack_validators
from registry.engine.scheduler.visit import Visit
from registry.engine.transport.messages import SharedSite, VisitResult
from registry.engine.writing.batch_writer import BatchWriter
from registry.store.records import read_packed_site

MAX_WAIT_SECONDS = 600.0  # For the first reader. Two names that forward to each other could wait for ever.
MAX_PARTIAL_SITES = 500


class _Reading(NamedTuple):
    """The name whose visit read a forward's target. Its stored site is the one to share."""

    domain: str
    digest: str | None  # Of its home page. None where that was found unchanged, and not read in full tonight.
    validators: str | None
    certificate: str | None


class Forwards:
    """The first visit to reach a URL on another domain reads it. Later ones wait for that, and take its site."""

    def __init__(self, writer: BatchWriter) -> None:
        self._writer = writer
        self._readers: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._reading: set[Visit] = set()
        self._read: dict[str, _Reading] = {}
        # A partial site is not stored at once, and serves only visits of the same try and depth.
        self._partial: dict[tuple[str, int, bool], SharedSite] = {}

    async def find(self, visit: Visit, url: str) -> SharedSite | None:
        """None means that this visit is to read the URL."""
        key = _key(url)
        if shared := await self._shared(visit, key):
            return shared
        reader = self._readers.setdefault(key, asyncio.Lock())
        if reader.locked() and visit in self._reading:  # Others may be waiting for this visit.
            return None
        with suppress(TimeoutError):
            async with asyncio.timeout(MAX_WAIT_SECONDS):
                await visit.hold(reader)
        self._reading.add(visit)
        visit.held.callback(self._reading.discard, visit)
        return await self._shared(visit, key)

    def note(self, visit: Visit, result: VisitResult) -> None:
        """Remember a finished visit's site under each URL that led to it."""
        row = result.record.row
        for key in map(_key, result.forwards):
            if row.get("partial"):
                shared = SharedSite(unpack_validators(row["validators"]), row["certificate"], result.record.site)
                self._partial[key, visit.job.tries, visit.home_only] = shared
                if len(self._partial) > MAX_PARTIAL_SITES:
                    del self._partial[next(iter(self._partial))]
            elif not (result.unchanged and key in self._read):
                self._read[key] = _Reading(row["domain"], row.get("digest"), row["validators"], row["certificate"])

    async def _shared(self, visit: Visit, key: str) -> SharedSite | None:
        if (reading := self._read.get(key)) is None:
            return self._partial.get((key, visit.job.tries, visit.home_only))
        now, before = unpack_validators(reading.validators), unpack_validators(visit.job.validators)
        if now and before and (now.url, now.digest) == (before.url, before.digest):
            return SharedSite(now, reading.certificate, None)
        if reading.digest is None:
            return None
        await self._writer.flush()
        packed = await self._writer.read(partial(read_packed_site, domain=reading.domain, digest=reading.digest))
        return SharedSite(now, reading.certificate, packed) if packed else None


def _key(url: str) -> str:
    return " ".join(url_key(url))
