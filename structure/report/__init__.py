"""An analysis in depth, for people: as text and as one HTML page."""
