"""Fitting the model that assigns stories."""
