"""What a command was asked to do, after its options, the environment and the settings file are merged."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from crawler.core.settings import CrawlSettings

MOST_DEFAULT_WORKERS = 32


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(MOST_DEFAULT_WORKERS, cores)


@dataclass(frozen=True)
class Settings:
    """For the pipeline: how to fetch, and with what to classify."""

    crawl: CrawlSettings = field(default_factory=CrawlSettings)
    model: Path | None = None
    workers: int = field(default_factory=default_workers)
    warc: Path | None = None


@dataclass(frozen=True)
class NightSettings:
    addresses: int = 600  # In work at once.
    reread_days: int = 30
    unseen_nights: int = 3
    retry_after: float = 900.0
    deadline: float | None = None  # Seconds since the epoch.
    known_names: tuple[str, ...] = ()
    keep_text_days: int = 400
    keep_log_days: int = 90
