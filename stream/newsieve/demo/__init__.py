"""The real worker on a broker inside this process."""
