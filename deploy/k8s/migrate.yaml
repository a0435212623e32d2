# The services wait for it. A job can't be changed, so it removes itself for the next `apply`.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  labels: { gofer/runs: job }
spec:
  backoffLimit: 6
  ttlSecondsAfterFinished: 300
  template:
    metadata:
      labels: { app.kubernetes.io/component: migrate }
    spec:
      serviceAccountName: gofer
      restartPolicy: Never
      containers:
        - name: gofer
          image: gofer-api
          args: [migrate]
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { cpu: 1, memory: 1Gi }
          env:
            - name: GOFER_NATS_PASSWORD
              valueFrom: { secretKeyRef: { name: gofer, key: NATS_MIGRATE_PASSWORD } }
            - name: GOFER_TEMPORAL_API_KEY
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_TEMPORAL_API_KEY, optional: true } }
