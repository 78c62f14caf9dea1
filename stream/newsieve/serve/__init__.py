"""`newsieve serve`: polling, both stages and the API in one process. Start at `process.py`."""
