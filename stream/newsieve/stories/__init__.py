"""An article against the live stories. Start at `stage.py`."""
