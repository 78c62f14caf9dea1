"""The page that `score --html` writes, with its style and scripts."""
