"""The broker protocol on Apache Kafka, through confluent-kafka."""
