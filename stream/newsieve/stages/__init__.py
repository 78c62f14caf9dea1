"""Stages: from a view of state and some events, to writes and answers. No I/O."""
