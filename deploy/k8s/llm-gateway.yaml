apiVersion: apps/v1
kind: Deployment
metadata:
  name: llm-gateway
  labels: { gofer/runs: service }
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: llm-gateway }
  template:
    metadata:
      labels: { app.kubernetes.io/component: llm-gateway }
    spec:
      serviceAccountName: gofer
      containers:
        - name: gofer
          image: gofer-llm-gateway
          args: [serve, llm-gateway]
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { cpu: 1, memory: 1536Mi }
          env:
            - name: GOFER_NATS_PASSWORD
              valueFrom: { secretKeyRef: { name: gofer, key: NATS_LLM_GATEWAY_PASSWORD } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: llm-gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: llm-gateway }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: llm-gateway
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: llm-gateway }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
