"""Events in and out, typed, and their schemas."""
