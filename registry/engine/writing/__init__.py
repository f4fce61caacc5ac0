"""Decide what each visit's result does to the stored record, and write the results in batches."""
