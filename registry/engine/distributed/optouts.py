"""The crawl's opt-out file holds on every machine, and so does each change to it during the night."""

import asyncio
import hashlib
from pathlib import Path

from crawler.politeness.optout import OptOut
from registry.engine.distributed.link import RedisConnection

CHECK_SECONDS = 2.0


async def _text_of(opt_out: OptOut) -> str:
    return "".join(f"{entry}\n" for entry in await asyncio.to_thread(opt_out.entries))


class Publisher:
    def __init__(self, path: Path | None) -> None:
        self._opt_out = OptOut(path)
        self._published = ("", "")

    async def publish(self, link: RedisConnection, shift: str) -> None:
        if (shift, text := await _text_of(self._opt_out)) != self._published:
            digest = hashlib.sha256(text.encode()).hexdigest()
            await link.ask("HSET", link.key(shift, "opt-out"), "text", text, "digest", digest)
            self._published = shift, text

    async def keep_publishing(self, link: RedisConnection, shift: str) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            await self.publish(link, shift)


class Copy:
    """The night's opt-outs and this machine's own, in one file for the crawler to watch."""

    def __init__(self, folder: Path, own: Path | None) -> None:
        self.path, self._own = folder / "opt-out.txt", OptOut(own)
        self._digest = self._theirs = self._written = ""

    async def update(self, link: RedisConnection, shift: str) -> bool:
        """False if the shift is over."""
        key = link.key(shift, "opt-out")
        if await link.ask("HGET", key, "digest") != self._digest:
            digest, theirs = await link.ask("HMGET", key, "digest", "text")
            if digest is None:
                return False
            self._digest, self._theirs = digest, theirs
        # The comment is there because an empty file is taken for one that is being saved.
        if (text := f"# Opt-outs\n{self._theirs}{await _text_of(self._own)}") != self._written:
            partial = self.path.with_suffix(".new")
            partial.write_text(text, "utf-8")
            partial.replace(self.path)
            self._written = text
        return True

    async def keep_updating(self, link: RedisConnection, shift: str) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            await self.update(link, shift)
