"""What is stored: typed records, their formats, the journal and its store."""
