"""Events from files and addresses: JSON Lines, CSV, JSON arrays, feeds and pages. Start at `files.py`."""
