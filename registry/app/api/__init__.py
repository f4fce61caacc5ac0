"""The JSON API, one module for each subject. openapi.json describes it, and a test holds the two together."""
