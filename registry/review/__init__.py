"""People's labels: the queues and batches that ask for them, the answers, and the accounts of those who answer."""
