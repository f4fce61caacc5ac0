"""What we may ask, and the proof of what we did ask."""
