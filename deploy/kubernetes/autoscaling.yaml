# Scales the workers on consumer lag. Needs KEDA 2 in the cluster. See docs/guides/deploying.md.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: newsieve
spec:
  scaleTargetRef: {name: newsieve}
  minReplicaCount: 2 # enough for the usual load: workers that keep up show no lag
  maxReplicaCount: 12 # the partition count; a further worker would have nothing to do
  advanced:
    horizontalPodAutoscalerConfig:
      # Every change is a rebalance, which itself causes lag, so neither direction is quick to react.
      behavior:
        scaleUp:
          stabilizationWindowSeconds: 300 # for a worker to clear what came during its rebuild
          policies: [{type: Percent, value: 100, periodSeconds: 180}]
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    - type: kafka
      authenticationRef: {name: newsieve-kafka}
      metadata:
        bootstrapServersFromEnv: NEWSIEVE_BROKER
        # With NEWSIEVE_NAMESPACE=staging, these are staging.newsieve and staging.sentences.
        consumerGroup: newsieve
        topic: sentences
        lagThreshold: "10000" # waiting records for each worker
        # A partition that is being rebuilt commits nothing. Counting its lag would add a worker, whose own
        # rebuild would add another.
        excludePersistentLag: "true"
        offsetResetPolicy: earliest
        version: 2.1.0 # the oldest protocol that Kafka 4 accepts; KEDA's default is older
        tls: enable
        sasl: scram_sha512
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: newsieve-kafka
spec:
  secretTargetRef:
    - {parameter: username, name: newsieve-kafka, key: username}
    - {parameter: password, name: newsieve-kafka, key: password}
    - {parameter: ca, name: newsieve-kafka, key: ca.crt}
