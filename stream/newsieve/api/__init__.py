"""The read API. Start at `server.py`."""
