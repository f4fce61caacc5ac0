"""Decide when a member can no longer be sending requests."""

import time
from collections.abc import Mapping

from registry.engine.distributed.link import SILENCE_SECONDS, RedisConnection

GRACE_SECONDS = 2.0  # For a process that has only lost its connection to notice, and to hang up on its sites.


class Absences:
    def __init__(self) -> None:
        self._since: dict[str, float] = {}

    async def gone(self, link: RedisConnection | None, members: Mapping[str, str]) -> list[str]:
        """Each member comes with its life of Redis. One that this Redis never knew gets the longest wait."""
        known = [member for member, life in members.items() if link and life == link.life]
        signs = dict(zip(known, await link.look_for(known), strict=True)) if link else {}
        waits = {member: SILENCE_SECONDS for member in members if member not in signs}
        for member, (has_key, is_connected) in signs.items():
            if not (has_key and is_connected):
                waits[member] = GRACE_SECONDS if has_key else 0.0
        now = time.monotonic()
        self._since = {member: self._since.get(member, now) for member in waits}
        return [member for member, wait in waits.items() if now - self._since[member] >= wait]
