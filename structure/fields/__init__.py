"""Title, author and date of each page."""
