# Use it as the base of your own overlay: see docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: gofer
labels:
  - pairs: { app.kubernetes.io/name: gofer }
    includeSelectors: true
resources:
  - namespace.yaml
  - seccomp.yaml
  - migrate.yaml
  - api.yaml
  - orchestrator.yaml
  - browser-worker.yaml
  - llm-gateway.yaml
  - vault.yaml
  - network.yaml
patches:
  - path: pod.yaml
    target: { labelSelector: "gofer/runs in (service, job)" }
  - path: service.yaml
    target: { labelSelector: gofer/runs=service }
  - path: sandboxing.yaml
    target: { kind: Deployment, name: orchestrator|browser-worker }
images:
  - { name: gofer-api, newTag: 0.1.0 }
  - { name: gofer-orchestrator, newTag: 0.1.0 }
  - { name: gofer-browser-worker, newTag: 0.1.0 }
  - { name: gofer-llm-gateway, newTag: 0.1.0 }
  - { name: gofer-vault, newTag: 0.1.0 }
configMapGenerator:
  - name: gofer
    literals:
      - GOFER_HOST=0.0.0.0
      - GOFER_PORT=8000
      - GOFER_MONITOR_PORT=9464
      - GOFER_DRAIN_S=300
      - GOFER_MAX_SESSIONS=10
      - GOFER_TEMPORAL_NAMESPACE=gofer
  - name: seccomp
    files: [seccomp.json]
