"""What runs a stage, on a broker protocol or with none. Start at `loop.py`."""
