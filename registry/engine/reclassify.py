"""Apply a model and dictionaries to the stored text, with no crawl."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from crawler.core.clock import stamp
from registry.core.packing import PackedRecord
from registry.engine.pool import Workers
from registry.store import Store
from registry.store.saving import night_of_a_change, read_outdated, save_reclassified

BATCH = 200
EXAMPLES = 3


@dataclass
class ReclassifyCounts:
    sites: int = 0
    without_text: int = 0  # Expired or unreadable. They keep their answers until they are read again.
    sectors: int = 0
    moves: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    def add(self, before: Any, after: PackedRecord | None) -> None:
        if after is None:
            self.without_text += 1
            return
        self.sites += 1
        self.sectors += before.sector != after.row["sector"]
        if before.category != after.row["category"]:
            move = (before.category, after.row["category"])
            self.moves[move] += 1
            if self.moves[move] <= EXAMPLES:
                self.examples.setdefault(move, []).append(before.domain)


async def reclassify(store: Store, workers: Workers, *, save: bool) -> AsyncIterator[ReclassifyCounts]:
    """The running total after each batch of the sites that another version classified."""
    changes, last_domain = ReclassifyCounts(), ""
    with store.read() as connection:
        night = night_of_a_change(connection)

    async def again(row: Any) -> PackedRecord | None:
        return await workers.reanalyse(row.domain, row.packed) if row.packed else None

    while True:
        with store.read() as connection:
            rows = read_outdated(connection, workers.version, last_domain, BATCH)
        packed_records = await asyncio.gather(*map(again, rows))
        for row, packed in zip(rows, packed_records, strict=True):
            changes.add(row, packed)
        if save and any(packed_records):
            with store.write() as connection:
                save_reclassified(connection, list(filter(None, packed_records)), night=night, at=stamp(time.time()))
        yield changes
        if len(rows) < BATCH:
            return
        last_domain = rows[-1].domain
