"""Which requests may be made and how fast, and the log of those that were."""
