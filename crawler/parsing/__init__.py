"""From a response to a Page. This runs in the worker processes, where time and memory are capped."""
