"""What a sentence says that later news may change: a toll, or one of two opposite states."""
