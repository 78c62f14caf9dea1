"""Feature families: what a model is told about a sentence and its context."""
