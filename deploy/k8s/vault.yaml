apiVersion: apps/v1
kind: Deployment
metadata:
  name: vault
  labels: { gofer/runs: service }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: vault }
  template:
    metadata:
      labels: { app.kubernetes.io/component: vault }
    spec:
      serviceAccountName: gofer-vault
      containers:
        - name: gofer
          image: gofer-vault
          args: [serve, vault]
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { cpu: 1, memory: 1Gi }
          env:
            - name: GOFER_NATS_PASSWORD
              valueFrom: { secretKeyRef: { name: gofer, key: NATS_VAULT_PASSWORD } }
            - name: GOFER_VAULT_ROLE_ID
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_VAULT_ROLE_ID, optional: true } }
            - name: GOFER_VAULT_SECRET_ID
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_VAULT_SECRET_ID, optional: true } }
            - name: GOFER_VAULT_TOKEN
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_VAULT_TOKEN, optional: true } }
          volumeMounts:
            - { name: identity, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true }
      volumes:
        - name: identity # for GOFER_VAULT_KUBERNETES_ROLE
          projected:
            sources:
              - serviceAccountToken: { path: token, audience: vault, expirationSeconds: 3600 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: vault
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: vault }
