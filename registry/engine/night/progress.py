"""Show how far a night is: a bar on a terminal, and now and then a line in a log."""

import logging
import shutil
import sys
import time
from collections import deque
from datetime import timedelta
from typing import Any

from registry.core.logs import is_interactive

log = logging.getLogger(__name__)

LOG_SECONDS = 30.0
RATE_SECONDS = 120.0
BAR_WIDTH = 20


def status_counts(night: Any) -> str:
    return f"{night.active:,} active, {night.parked:,} parked, {night.no_site:,} no-site, {night.unseen:,} unseen"


class NightProgress:
    def __init__(self) -> None:
        self._interactive = is_interactive()
        self._recent: deque[tuple[float, int]] = deque()
        self._logged_at = time.monotonic()

    def show(self, night: Any) -> None:
        now = time.monotonic()
        self._recent.append((now, night.done))
        while now - self._recent[0][0] > RATE_SECONDS:
            self._recent.popleft()
        then, done_then = self._recent[0]
        rate = (night.done - done_then) / (now - then) if now > then else 0.0
        left = timedelta(seconds=round((night.names - night.done) / rate)) if rate else "?"
        line = f"{night.done:,}/{night.names:,} done, {rate:.1f}/s, {left} left | {status_counts(night)}"
        if self._interactive:
            columns = shutil.get_terminal_size().columns - 1
            width = max(5, min(BAR_WIDTH, columns - len(line) - 3))
            bar = ("#" * (width * night.done // night.names)).ljust(width, ".")
            print("\r\x1b[K" + f"[{bar}] {line}"[:columns], end="", file=sys.stderr, flush=True)
        elif now - self._logged_at > LOG_SECONDS:
            self._logged_at = now
            log.info("night %d: %s", night.id, line)

    def close(self) -> None:
        if self._interactive and self._recent:
            print(file=sys.stderr)
