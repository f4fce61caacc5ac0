"""A night on many machines: the Redis transport, and the `worker` command."""
