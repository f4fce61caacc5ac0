"""Types and helpers that every package shares: Site and Page, statuses, URLs, errors and text files."""
