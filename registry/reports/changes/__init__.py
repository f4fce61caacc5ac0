"""What changed between two nights: counted for the report, or listed name by name."""
