"""One night: load the list, resolve, visit each address in turn, store, and check the result."""
