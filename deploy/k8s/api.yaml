apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  labels: { gofer/runs: service }
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: api }
  template:
    metadata:
      labels: { app.kubernetes.io/component: api }
    spec:
      serviceAccountName: gofer
      containers:
        - name: gofer
          image: gofer-api
          args: [serve, api]
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { cpu: 2, memory: 1Gi }
          env:
            - name: GOFER_NATS_PASSWORD
              valueFrom: { secretKeyRef: { name: gofer, key: NATS_API_PASSWORD } }
            - name: GOFER_TEMPORAL_API_KEY
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_TEMPORAL_API_KEY, optional: true } }
            - name: GOFER_LINK_SECRET
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_LINK_SECRET } }
            - name: GOFER_OPERATOR_KEY
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_OPERATOR_KEY } }
          ports:
            - { name: http, containerPort: 8000 }
          lifecycle:
            preStop: # until no load balancer sends it requests
              sleep: { seconds: 10 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: api }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: api
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: api }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: { app.kubernetes.io/component: api }
  ports:
    - { name: http, port: 80, targetPort: http }
