"""Figures fit to publish. `build.build_report` makes them as plain data, and `render` prints them."""
