"""The review app and the HTTP API: aiohttp, with pages rendered on the server."""
