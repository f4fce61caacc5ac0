"""From a Site to its shape: sitemap, templates, URL patterns, link types."""
