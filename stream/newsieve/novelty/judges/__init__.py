"""The slot for a model, and the models that fill it. Start at `judge.py`."""
