"""Rebuilds what ships in classify/shipped from the public data. Not installed with the product."""
