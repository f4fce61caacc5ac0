"""Facts that a site states about itself: its owner, its place and its software."""
