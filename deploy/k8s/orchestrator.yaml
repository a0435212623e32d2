apiVersion: apps/v1
kind: Deployment
metadata:
  name: orchestrator
  labels: { gofer/runs: service }
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: orchestrator }
  template:
    metadata:
      labels: { app.kubernetes.io/component: orchestrator }
    spec:
      serviceAccountName: gofer
      containers:
        - name: gofer
          image: gofer-orchestrator
          args: [serve, orchestrator]
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: 2, memory: 4Gi }
          env:
            - name: GOFER_NATS_PASSWORD
              valueFrom: { secretKeyRef: { name: gofer, key: NATS_ORCHESTRATOR_PASSWORD } }
            - name: GOFER_TEMPORAL_API_KEY
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_TEMPORAL_API_KEY, optional: true } }
            - name: GOFER_LINK_SECRET
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_LINK_SECRET } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orchestrator
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: orchestrator }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: orchestrator
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: orchestrator }
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
