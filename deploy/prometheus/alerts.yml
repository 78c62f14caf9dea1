# docs/guides/monitoring.md explains each alert. The limits are starting points: set them to what your feeds need.
groups:
  - name: newsieve
    rules:
      - alert: NewsieveNoReadyWorker
        expr: absent(newsieve_ready{job="newsieve"} == 1)
        for: 5m
        labels: {severity: critical, job: newsieve}
        annotations:
          summary: No worker is ready, so nothing is being scored.
          action: >-
            Read the last lines of a worker's log, which name the fault. If the workers are running, check
            that Prometheus finds them. Events wait in Kafka for as long as its retention allows.

      - alert: NewsieveWorkerStalled
        expr: newsieve_healthy{job="newsieve"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has work waiting and makes no progress."
          action: >-
            Check that Kafka is up and takes writes. If it does, restart the worker, which loses nothing.

      - alert: NewsieveKafkaUnreachable
        expr: |
          time() - newsieve_broker_contact_timestamp_seconds{job="newsieve"} > 60
          and newsieve_ready{job="newsieve"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has had no answer from Kafka for {{ $value | humanizeDuration }}."
          action: >-
            Check the brokers, and this worker's path to them. It carries on by itself once they answer.

      # Only a partition's owner reports its lag.
      - alert: NewsievePartitionUnowned
        expr: |
          max by (job) (newsieve_partitions{job="newsieve"})
          - count by (job) (group by (job, partition) (newsieve_lag_records{job="newsieve"})) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions have no worker, so their topics are not being scored."
          action: >-
            Look for a worker that is still recovering them, or that Prometheus does not find. Then check the
            consumer group for a member that is not newsieve.

      - alert: NewsieveStoriesUnassigned
        expr: max by (job) (newsieve_assigning_stories{job="newsieve"}) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No worker assigns stories, so articles with no topic are not being scored.
          action: >-
            Look in the logs for a worker that is still recovering the stories, and for one that Prometheus
            does not find. Then check the group newsieve-stories for a member that is not newsieve.

      - alert: NewsieveRegistryUnreachable
        expr: max by (job) (newsieve_waiting_for_registry{job="newsieve"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Records wait for the schema registry, which is away or refuses the workers.
          action: >-
            A worker's log gives the cause. Nothing is lost while the intake topic's retention holds, and
            workers carry on by themselves once it answers.

      - alert: NewsieveCorruptRecords
        expr: sum by (job, input) (newsieve_corrupt_partitions{job="newsieve"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions of {{ $labels.input }} wait at a corrupt batch of records."
          action: >-
            The log names the Kafka topic, partition and offset. Make a sound replica the leader, or give
            those records up with NEWSIEVE_SKIP_CORRUPT.

      # This and the like rules below also see a count that rose as the worker started, before any scrape.
      - alert: NewsieveEventsLost
        expr: |
          newsieve_lost_records_total{job="newsieve"} > 0
          unless newsieve_lost_records_total{job="newsieve"} == newsieve_lost_records_total{job="newsieve"} offset 1h
        labels: {severity: critical}
        annotations:
          summary: "Input was deleted, or skipped as corrupt, before {{ $labels.instance }} could score it."
          action: >-
            The log has the offsets. Publish those events again if their source still has them, and keep the
            input's retention longer than any outage or backlog.

      - alert: NewsieveWorkerNotReady
        expr: min by (job, instance) ({__name__=~"up|newsieve_ready", job="newsieve"}) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has been unready or unreachable for 10 minutes."
          action: >-
            Read its log. If it is rebuilding its state, leave it. Otherwise check that it can reach
            Kafka, and whether another worker's restarts keep the group rebalancing.

      - alert: NewsieveWorkerRestarting
        expr: changes(process_start_time_seconds{job="newsieve"}[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} restarted {{ $value }} times in 30 minutes."
          action: >-
            Read the last line that the previous run logged. If it gives no error, the worker was killed
            by its liveness probe or its memory limit. For memory, set NEWSIEVE_STATE_DIR, raise the limit or
            lower NEWSIEVE_CONTEXT_MEMORY_MB.

      - alert: NewsieveStateDamaged
        expr: |
          newsieve_state_rebuilds_total{job="newsieve", cause="damaged"} > 0
          unless
            newsieve_state_rebuilds_total{job="newsieve", cause="damaged"}
            == newsieve_state_rebuilds_total{job="newsieve", cause="damaged"} offset 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} found a damaged file in its state folder."
          action: >-
            The worker builds it again from the changelog, and no score changes. Check that
            NEWSIEVE_STATE_DIR is on a sound local disk, and that nothing else writes there.

      - alert: NewsieveStartedAfresh
        expr: |
          newsieve_fresh_starts_total{job="newsieve"} > 0
          unless newsieve_fresh_starts_total{job="newsieve"} == newsieve_fresh_starts_total{job="newsieve"} offset 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} began a partition part-way, with empty topics."
          action: >-
            Old news will score as new there until it has been told again, so seed the topics that matter.
            Unset NEWSIEVE_START_AFRESH.

      - alert: NewsieveOffsetsOverruled
        expr: |
          newsieve_overruled_offsets_total{job="newsieve"} > 0
          unless newsieve_overruled_offsets_total{job="newsieve"} == newsieve_overruled_offsets_total{job="newsieve"} offset 1h
        labels: {severity: warning}
        annotations:
          summary: "The consumer group was moved forward, and {{ $labels.instance }} went back to its checkpoint."
          action: >-
            Nothing is skipped. To drop a backlog on purpose, delete its records from the input. If nobody
            moved the group, check whether the changelog has lost records.

      - alert: NewsieveWorkersDisagree
        expr: max by (job) (newsieve_mismatched_partitions{job="newsieve"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Workers of one consumer group have different models or scoring settings.
          action: >-
            Their logs name the settings. Finish or undo the rollout, or give the other workers a
            NEWSIEVE_NAMESPACE of their own.

      - alert: NewsieveChangelogWeak
        expr: max by (job) (newsieve_weak_changelog{job="newsieve"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The changelog could lose contexts, though this cluster could keep them safe.
          action: >-
            Give it three replicas, min.insync.replicas=2, no unclean elections and cleanup.policy=compact.
            A worker's log says which it lacks.

      - alert: NewsieveKafkaStalls
        expr: max by (job) (increase(newsieve_broker_stalls_total{job="newsieve"}[30m])) > 0
        labels: {severity: info}
        annotations:
          summary: Scoring has waited over 5 s for Kafka to acknowledge a write.
          action: >-
            Look for a broker that froze, restarted or is overloaded. Nothing is lost, and workers follow
            the new leaders by themselves.

      # A backlog that is shrinking is left to NewsieveScoresLate.
      - alert: NewsieveFallingBehind
        expr: |
          max by (job, partition) (newsieve_lag_records{job="newsieve"}) > 10000
          unless
            max by (job, partition) (newsieve_lag_records{job="newsieve"})
            < max by (job, partition) (newsieve_lag_records{job="newsieve"} offset 5m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Partition {{ $labels.partition }} is {{ $value | humanize }} records behind and not catching up."
          action: >-
            If many partitions lag, add workers, up to the partition count. If one does, look for a very
            busy topic, or for a publisher that sends everything under one key.

      - alert: NewsieveArticlesFallingBehind
        expr: |
          max by (job) (newsieve_articles_lag_records{job="newsieve"}) > 1000
          unless
            max by (job) (newsieve_articles_lag_records{job="newsieve"})
            < max by (job) (newsieve_articles_lag_records{job="newsieve"} offset 5m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanize }} articles wait for their stories, and the queue is not shrinking."
          action: >-
            One worker assigns all stories, so check its CPU. Look for a publisher that sends the same
            articles again and again. Send articles that have a topic of their own to sentences.

      - alert: NewsieveIntakeFallingBehind
        expr: |
          sum by (job) (max by (job, partition) (newsieve_intake_lag_records{job="newsieve"})) > 10000
          unless
            sum by (job) (max by (job, partition) (newsieve_intake_lag_records{job="newsieve"}))
            < sum by (job) (max by (job, partition) (newsieve_intake_lag_records{job="newsieve"} offset 5m))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanize }} records wait on the intake topic, and the queue is not shrinking."
          action: >-
            Unless the registry is away or a batch is corrupt, check the workers' CPU, and add workers.

      - alert: NewsieveIntakeFieldMissing
        expr: max by (job) (newsieve_intake_missing_fields{job="newsieve"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Articles of the intake topic are scored without a field that is mapped.
          action: >-
            A worker's log names the field. Compare its --field with what newsieve tail --intake-topic
            shows, since the schema may have changed.

      - alert: NewsieveScoresLate
        expr: histogram_quantile(0.99, sum by (job, le) (rate(newsieve_latency_seconds_bucket{job="newsieve"}[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The slowest 1% of events take {{ $value | humanizeDuration }} or more."
          action: >-
            With steady context rebuilds, raise NEWSIEVE_CONTEXT_MEMORY_MB. With lag, add workers or wait
            for the backlog to clear. With neither, check Kafka's own latency and the clocks.

      - alert: NewsieveDeadLetters
        expr: |
          sum by (job, reason) (increase(newsieve_dead_letters_total{job="newsieve"}[10m]))
            / on (job) group_left () (
              sum by (job) (increase(newsieve_dead_letters_total{job="newsieve"}[10m]))
              + sum by (job) (increase(newsieve_events_total{job="newsieve"}[10m]))
            ) > 0.01
          and sum by (job, reason) (increase(newsieve_dead_letters_total{job="newsieve"}[10m])) >= 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of events are refused as {{ $labels.reason }}."
          action: >-
            Run newsieve dead-letters, fix their publisher, and publish the mended events.

      - alert: NewsieveReadsFailing
        expr: |
          sum by (job) (rate(newsieve_api_requests_total{job="newsieve", route!="peer", status=~"5.."}[5m]))
            / sum by (job) (rate(newsieve_api_requests_total{job="newsieve", route!="peer"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of reads fail."
          action: >-
            Make one, and read the cause in its reply. For owner-unreachable, check each worker's
            NEWSIEVE_API_ADVERTISED_URL and token. For busy, add workers.

      - alert: NewsieveNovelShareShifted
        expr: |
          abs(
            sum by (job) (increase(newsieve_novel_sentences_total{job="newsieve"}[1h]))
              / (sum by (job) (increase(newsieve_sentences_total{job="newsieve"}[1h])) > 1000)
            -
            sum by (job) (increase(newsieve_novel_sentences_total{job="newsieve"}[1d] offset 1h))
              / (sum by (job) (increase(newsieve_sentences_total{job="newsieve"}[1d] offset 1h)) > 1000)
          ) > 0.25
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "The novel share is {{ $value | humanizePercentage }} away from that of the day before."
          action: >-
            Check for a new model or threshold. If the share rose, check that publishers still group
            articles under the same topics. If it fell, look for a source that repeats itself under new ids.
