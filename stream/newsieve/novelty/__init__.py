"""A sentence against its topic. Start at `stage.py`."""
