"""Sampling: the weights of the names reached, the audit that people label, and estimates with their intervals."""
