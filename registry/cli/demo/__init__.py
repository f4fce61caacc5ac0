"""A small top-level domain of invented sites, served on 127.0.0.1, and a real night on it."""
