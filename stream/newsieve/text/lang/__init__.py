"""Each language's own rules and word lists. Start at `languages.py`."""
