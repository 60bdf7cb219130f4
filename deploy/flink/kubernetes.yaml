# NEVER RUN: this file has only been checked against Kubernetes' schemas. See docs/deployment.md.
#
# A Flink session cluster. Replace the image with your own build of the Dockerfile's `flink` target, then:
#   kubectl apply -f deploy/flink/kubernetes.yaml
# Give the service account a role on the bucket, or create the secret `tersely-storage` with the AWS_ variables.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tersely
---
apiVersion: v1
kind: Service
metadata:
  name: jobmanager
spec:
  selector: {app: tersely, component: jobmanager}
  ports:
    - {name: rpc, port: 6123}
    - {name: blob, port: 6124}
    - {name: rest, port: 8081}
---
# Flink asks for no password, and runs any code that it is sent.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tersely
spec:
  podSelector:
    matchLabels: {app: tersely}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: tersely}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tersely-jobmanager
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: tersely, component: jobmanager}
  template:
    metadata:
      labels: {app: tersely, component: jobmanager}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 9999}
      containers:
        - name: jobmanager
          image: registry.example.com/tersely-flink:1
          args: [jobmanager.sh, start-foreground]
          ports:
            - {name: rpc, containerPort: 6123}
            - {name: blob, containerPort: 6124}
            - {name: rest, containerPort: 8081}
          # No readiness probe: the job manager reaches itself through the service, before it is ready.
          livenessProbe:
            tcpSocket: {port: rpc}
            initialDelaySeconds: 60
            periodSeconds: 30
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tersely-taskmanager
spec:
  replicas: 2
  selector:
    matchLabels: {app: tersely, component: taskmanager}
  template:
    metadata:
      labels: {app: tersely, component: taskmanager}
    spec:
      serviceAccountName: tersely
      # So that the sandbox, and not Java, reaps the workers' orphans.
      shareProcessNamespace: true
      securityContext: {runAsNonRoot: true, runAsUser: 9999}
      containers:
        - name: taskmanager
          image: registry.example.com/tersely-flink:1
          args: [taskmanager.sh, start-foreground]
          env:
            # Out of memory, Kubernetes kills the whole container. Under this limit, one document is rejected.
            - {name: TERSELY_WORKER_MEGABYTES, value: "3000"}
          envFrom:
            - secretRef: {name: tersely-storage, optional: true}
          ports:
            - {name: rpc, containerPort: 6122}
          # The JVM, and two slots: each a Beam worker and a child at its limit.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 9Gi}
