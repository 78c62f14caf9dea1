"""The front page, with its style and scripts."""
