"""What a visit in depth reads next. These choose URLs, and fetch nothing."""
