"""A night on many machines: `crawl` deals batches to workers through Redis, and the database holds the truth."""
