"""Data that an analyst edits: taxonomies, languages, countries and parking signals. It holds no code."""
