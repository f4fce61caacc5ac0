"""People's labels: the queues, the app in which they are given, and the HTTP API."""
