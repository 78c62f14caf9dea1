"""Records whose schema is in a Schema Registry. All but `settings.py` need the extra `registry`."""
