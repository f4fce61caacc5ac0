"""The current records as JSON Lines, CSV or Parquet, as a stream. docs/record.md describes each field."""
