"""What stands in a story: its facts, who told them, and what has superseded them."""
