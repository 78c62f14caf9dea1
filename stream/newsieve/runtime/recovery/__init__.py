"""From a partition's changelog to a journal that is ready to go on. Start at `replay.py`."""
