"""One HTTP request to one address, as forgiving as a browser."""
