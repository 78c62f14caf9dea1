"""Fitting the judges."""
