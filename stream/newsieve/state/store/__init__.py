"""State in SQLite: a worker's cache of each partition's changelog, and one machine's only copy."""
