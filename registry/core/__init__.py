"""Types and helpers that the whole service shares: the record, settings and the clock."""
