"""Web archives in place of the live web: WARC files replayed, CDX indexes mined, and a night written as WARC."""
