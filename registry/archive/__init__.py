"""What archived URLs say: captures from CDX and WARC files, and the languages and entities in their paths."""
