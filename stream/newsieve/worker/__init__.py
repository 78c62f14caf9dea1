"""The worker as a process: the Faust app, settings, metrics and health. Start at `app.py`."""
