# The workers, for a Kafka cluster that you already run. See docs/guides/deploying.md.
# Set the image and the broker, and create the Secret `newsieve-kafka` (username, password, ca.crt).
apiVersion: apps/v1
kind: Deployment
metadata:
  name: newsieve
spec:
  # No `replicas`: it would undo the autoscaler's choice at every `kubectl apply`.
  selector:
    matchLabels: {app.kubernetes.io/name: newsieve}
  progressDeadlineSeconds: 3600 # for each new pod; a full state folder takes 25 minutes to rebuild
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: newsieve}
    spec:
      terminationGracePeriodSeconds: 30 # above NEWSIEVE_SHUTDOWN_SECONDS
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service named newsieve-metrics would set NEWSIEVE_METRICS_PORT
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: registry.example.com/newsieve:0.11.0
          args: [worker]
          env:
            - {name: NEWSIEVE_BROKER, value: "kafka.example.com:9093"}
            - {name: NEWSIEVE_SECURITY_PROTOCOL, value: SASL_SSL}
            - {name: NEWSIEVE_SASL_MECHANISM, value: SCRAM-SHA-512}
            - name: NEWSIEVE_SASL_USERNAME
              valueFrom:
                secretKeyRef: {name: newsieve-kafka, key: username}
            - name: NEWSIEVE_SASL_PASSWORD
              valueFrom:
                secretKeyRef: {name: newsieve-kafka, key: password}
            - {name: NEWSIEVE_SSL_CA_FILE, value: /etc/newsieve/ca.crt}
            - {name: NEWSIEVE_PARTITIONS, value: "12"}
            - {name: NEWSIEVE_REPLICATION_FACTOR, value: "3"}
            - {name: NEWSIEVE_CONTEXT_MEMORY_MB, value: "1024"}
            - {name: NEWSIEVE_STATE_DIR, value: /var/lib/newsieve}
            - {name: NEWSIEVE_SHUTDOWN_SECONDS, value: "20"}
            - {name: NEWSIEVE_LOG_FORMAT, value: json}
          ports:
            - {name: metrics, containerPort: 9464}
          # Not /readyz: a long recovery would be killed, and begun again, for ever.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 24
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: # see docs/guides/deploying.md
            requests: {cpu: "1", memory: 2Gi, ephemeral-storage: 20Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: compiled, mountPath: /var/cache/newsieve}
            - {name: state, mountPath: /var/lib/newsieve}
            - {name: authority, mountPath: /etc/newsieve, readOnly: true}
      volumes:
        - name: compiled
          emptyDir: {sizeLimit: 128Mi}
        - name: state # outlives a container's restart; a new pod builds it from the changelog
          emptyDir: {}
        - name: authority
          secret:
            secretName: newsieve-kafka
            items: [{key: ca.crt, path: ca.crt}]
---
# Gives Prometheus one DNS record for each worker, ready or not.
apiVersion: v1
kind: Service
metadata:
  name: newsieve
  labels: {app.kubernetes.io/name: newsieve}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: newsieve}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: newsieve
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: IfHealthyBudget # one that is unready may be rebuilding, and needed
  selector:
    matchLabels: {app.kubernetes.io/name: newsieve}
