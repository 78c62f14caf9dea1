"""Measuring models beside the baselines."""
