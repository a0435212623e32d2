apiVersion: v1
kind: Namespace
metadata:
  name: gofer
  labels:
    # No pod is privileged, but `baseline` refuses what the sandboxes need: see sandboxing.yaml.
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gofer
automountServiceAccountToken: false
---
# Vault's Kubernetes login is bound to this one.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gofer-vault
automountServiceAccountToken: false
