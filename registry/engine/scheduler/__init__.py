"""The one scheduler of a night. It runs in the `crawl` process, whichever processes or machines do the fetching."""
