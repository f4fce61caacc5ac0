"""Decide whether a page is a site at all, or a parking page, a bot wall or an error."""
