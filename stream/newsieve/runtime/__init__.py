"""What runs a stage: the loop, the journal and its store, and the broker. Only this package writes state."""
