"""Finding the earlier sentences and figures that a sentence is compared with. Start at `comparison.py`."""
