# Nothing passes but what the policies below allow.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: closed
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# From the namespace of your ingress or gateway, once you give it this label.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tenants
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/component
        operator: In
        values: [api]
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: http }]
      from:
        - namespaceSelector:
            matchLabels: { gofer/ingress: "true" }
---
# From Prometheus, and to a collector, in a namespace with this label.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: monitoring
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/component
        operator: In
        values: [api, orchestrator, browser-worker, llm-gateway, vault]
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: monitor }]
      from:
        - namespaceSelector:
            matchLabels: { gofer/monitoring: "true" }
  egress:
    - ports: [{ port: 4318 }]
      to:
        - namespaceSelector:
            matchLabels: { gofer/monitoring: "true" }
---
# DNS, PostgreSQL, NATS and MinIO on their usual ports. Patch in other ports, or your addresses.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: servers
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/component
        operator: In
        values: [api, orchestrator, browser-worker, llm-gateway, vault, migrate]
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53 }]
    - ports: [{ port: 5432 }, { port: 4222 }, { port: 9000 }]
---
# Only these start or run workflows.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: temporal
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/component
        operator: In
        values: [api, orchestrator, migrate]
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 7233 }]
---
# Only the vault service reaches Vault.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: vault
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/component
        operator: In
        values: [vault]
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 8200 }]
---
# Sites, models, webhooks, outside vaults and S3. It backs up Gofer's own egress policy, so a host
# in GOFER_ALLOW_HOSTS needs a rule too.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: internet
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/component
        operator: In
        values: [api, orchestrator, browser-worker, llm-gateway, vault, migrate]
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except:
              - 10.0.0.0/8
              - 100.64.0.0/10
              - 168.63.129.16/32
              - 169.254.0.0/16
              - 172.16.0.0/12
              - 192.168.0.0/16
        - ipBlock: { cidr: "2000::/3" }
