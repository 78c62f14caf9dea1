"""Apache Kafka through confluent-kafka: the clients, their settings and authentication."""
