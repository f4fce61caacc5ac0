"""The service: domain lists, nights, workers, store, reports, review app, commands."""
