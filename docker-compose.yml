# newsieve on one machine, with Kafka, Prometheus and Grafana. See docs/guides/deploying.md.
# Kafka and Prometheus ask for no password here, so every port is published on 127.0.0.1 only.

x-server: &server
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-newsieve: &newsieve
  build:
    context: .
    dockerfile: deploy/Dockerfile
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  kafka:
    <<: *server
    image: apache/kafka:4.2.1
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      CLUSTER_ID: briyApdGTWyU2RKGeFFuHw
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # Containers use kafka:19092. Programs on the host use localhost:9092.
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      # Otherwise an early publisher would create `sentences` with one partition, and so room for one worker.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      # Kafka's own topics default to three replicas, which one broker cannot give.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 60s
    stop_grace_period: 60s

  # No published port and no container name, so that `--scale worker=N` works.
  worker:
    <<: [*server, *newsieve]
    depends_on:
      kafka: {condition: service_healthy}
    environment:
      NEWSIEVE_BROKER: kafka:19092
      NEWSIEVE_CONNECT_SECONDS: "60" # after a reboot, Docker starts everything at once
      NEWSIEVE_PARTITIONS: "12"
      NEWSIEVE_SHUTDOWN_SECONDS: "20"
      NEWSIEVE_STATE_DIR: /var/lib/newsieve
    volumes: ["state:/var/lib/newsieve"] # shared, so a partition's file goes with it to the next worker
    healthcheck: # readiness, so that `up --wait` returns once events are being scored
      test: [CMD, python, /opt/healthcheck.py, /readyz]
      interval: 10s
      timeout: 8s
      start_period: 180s # for a recovery from the changelog
    stop_grace_period: 30s

  # Publishes the demo's three invented feeds and exits: docker compose run --rm story
  story:
    <<: *newsieve
    profiles: [demo]
    depends_on:
      kafka: {condition: service_healthy}
    command: [publish, coastal-wire.rss, valley-post.atom, northern-radio.json]
    working_dir: /feeds
    volumes: ["./stream/newsieve/demo_feeds:/feeds:ro"]
    environment:
      NEWSIEVE_BROKER: kafka:19092
      NEWSIEVE_PARTITIONS: "12"
    healthcheck: {disable: true}

  # One process in place of all the others: NEWSIEVE_API_TOKEN=... docker compose up serve
  serve:
    <<: [*server, *newsieve]
    profiles: [serve]
    command: [serve, coastal-wire.rss, valley-post.atom, northern-radio.json]
    working_dir: /feeds
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./stream/newsieve/demo_feeds:/feeds:ro", "news:/var/lib/newsieve"]
    environment:
      NEWSIEVE_API_HOST: "::"
      NEWSIEVE_API_TOKEN: ${NEWSIEVE_API_TOKEN:-} # it refuses to start without one
    healthcheck:
      test: [CMD, python, /opt/healthcheck.py, /readyz]
      interval: 10s
      timeout: 8s
      start_period: 60s
    stop_grace_period: 30s

  prometheus:
    <<: *server
    image: prom/prometheus:v3.13.3
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    <<: *server
    image: grafana/grafana:12.4.12
    depends_on: [prometheus]
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    environment:
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/newsieve.json
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:-admin}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"

volumes:
  kafka: {}
  state: {}
  news: {}
  prometheus: {}
  grafana: {}
