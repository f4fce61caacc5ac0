"""A business register, and how the sites compare with it."""
