"""Finding, creating and checking a deployment's Kafka topics."""
