"""Reading labelled text."""
