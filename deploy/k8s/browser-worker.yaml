apiVersion: apps/v1
kind: Deployment
metadata:
  name: browser-worker
  labels: { gofer/runs: service }
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: browser-worker }
  template:
    metadata:
      labels: { app.kubernetes.io/component: browser-worker }
    spec:
      serviceAccountName: gofer
      containers:
        - name: gofer
          image: gofer-browser-worker
          args: [serve, browser-worker]
          resources:
            requests: { cpu: 2, memory: 4Gi }
            limits: { cpu: 4, memory: 8Gi }
          env:
            - name: GOFER_NATS_PASSWORD
              valueFrom: { secretKeyRef: { name: gofer, key: NATS_BROWSER_WORKER_PASSWORD } }
          securityContext:
            procMount: Unmasked # or a browser for CDP clients can't mount a /proc of its own
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: browser-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: browser-worker }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: browser-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: browser-worker }
  minReplicas: 2
  maxReplicas: 50
  metrics:
    # Sessions held plus those waited for: see deploy/monitoring/prometheus-adapter.yaml.
    - type: External
      external:
        metric: { name: gofer_browser_demand }
        target: { type: AverageValue, averageValue: "8" } # of GOFER_MAX_SESSIONS
  behavior:
    scaleDown: # one at a time, and each drains first
      stabilizationWindowSeconds: 600
      policies:
        - { type: Pods, value: 1, periodSeconds: 120 }
