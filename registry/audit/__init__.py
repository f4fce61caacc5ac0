"""A stratified random sample that people label, and the corrected figures that follow from it."""
