"""Learn a yes-or-no topic from a few words and a few labels, on the profiles of sites."""

YES, NO = "yes", "no"
