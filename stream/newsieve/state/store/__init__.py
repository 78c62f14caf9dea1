"""A partition's journal in SQLite, on disk or in memory. It is only ever a cache of the changelog."""
