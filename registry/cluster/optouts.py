"""The crawl's opt-out file holds on every machine, and so does each change to it during the night."""

import asyncio
import hashlib
from contextlib import suppress
from pathlib import Path

from crawler.manners.optout import OptOut, _read
from dictionaries.errors import InputError
from registry.cluster.link import Link, RedisLost

CHECK_SECONDS = 2.0


class _Entries:
    """A file's domains and networks. As with `OptOut`, a file with a fault, or caught empty, only ever adds."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._lines = path, set[str]()
        self._stamp: tuple[int, int, int] | None = None

    def refresh(self) -> bool:
        """Whether they have changed."""
        before = self._lines
        with suppress(InputError, OSError):
            stat = self._path.stat() if self._path else None
            if self._path and stat and (stamp := (stat.st_mtime_ns, stat.st_size, stat.st_ino)) != self._stamp:
                self._stamp, entries = stamp, list(_read(self._path))
                lines = {str(entry) for entry in entries if not isinstance(entry, InputError)}
                is_whole = stat.st_size and not any(isinstance(entry, InputError) for entry in entries)
                self._lines = lines if is_whole else before | lines
        return self._lines != before

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in sorted(self._lines))


class Publisher:
    def __init__(self, path: Path | None) -> None:
        self._entries = _Entries(path)

    async def publish(self, link: Link, shift: str) -> None:
        await asyncio.to_thread(self._entries.refresh)
        text = self._entries.text.encode()
        await link.ask("HSET", link.key(shift, "opt-out"), "text", text, "digest", hashlib.sha256(text).hexdigest())

    async def keep_publishing(self, link: Link, shift: str) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            if await asyncio.to_thread(self._entries.refresh):
                await self.publish(link, shift)


class Copy:
    """The night's opt-outs and this machine's own, in one file for the crawler to watch."""

    def __init__(self, folder: Path, own: Path | None) -> None:
        OptOut(own)  # A bad line stops the worker from starting.
        self.path, self._own = folder / "opt-out.txt", _Entries(own)
        self._digest, self._theirs = "", ""

    async def update(self, link: Link, shift: str) -> None:
        key, changed = link.key(shift, "opt-out"), await asyncio.to_thread(self._own.refresh)
        if await link.ask("HGET", key, "digest") != self._digest:
            digest, text = await link.ask("HMGET", key, "digest", "text")
            if digest is None:
                raise RedisLost(f"{link.name} has forgotten the night")
            self._digest, self._theirs, changed = digest, text, True
        if changed:
            self._write()

    async def keep_updating(self, link: Link, shift: str) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            await self.update(link, shift)

    def _write(self) -> None:
        partial = self.path.with_suffix(".new")
        partial.write_text(f"# Of the night, and then of this worker.\n{self._theirs}{self._own.text}", "utf-8")
        partial.replace(self.path)
