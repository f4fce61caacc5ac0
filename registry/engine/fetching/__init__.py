"""A fetch process: it makes the visits that the scheduler gives it."""
