"""WARC files: read in place of the network, and written from a crawl."""
