# deploy/make-secrets && docker compose up --detach --wait      (see docs/deploy.md)
name: gofer

x-settings: &settings
  GOFER_DATABASE_URL: postgresql://gofer:${POSTGRES_PASSWORD:?run deploy/make-secrets}@postgres:5432/gofer
  GOFER_NATS_URL: nats://nats:4222
  GOFER_TEMPORAL_ADDRESS: temporal:7233
  GOFER_TEMPORAL_NAMESPACE: gofer
  GOFER_S3_URL: http://minio:9000
  GOFER_S3_ACCESS_KEY: gofer
  GOFER_S3_SECRET_KEY: ${MINIO_PASSWORD:?run deploy/make-secrets}
  GOFER_PUBLIC_URL: ${GOFER_PUBLIC_URL:-http://127.0.0.1:8000}
  OTEL_EXPORTER_OTLP_ENDPOINT: http://otel-collector:4318
  OTEL_METRIC_EXPORT_INTERVAL: "15000"

x-confined: &confined
  read_only: true
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *confined
  restart: unless-stopped
  stop_grace_period: 330s # GOFER_DRAIN_S, and time to close
  depends_on:
    migrate: { condition: service_completed_successfully }
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import urllib.request as u; u.urlopen("http://127.0.0.1:9464/readyz", timeout=5)
    interval: 10s
    timeout: 10s
    start_period: 120s

x-server: &server
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]

x-postgres: &postgres
  <<: *server
  image: postgres:18.6-trixie
  healthcheck:
    test: [CMD, pg_isready, --host=127.0.0.1]
    interval: 2s
    retries: 60

services:
  api:
    <<: *service
    image: gofer-api:0.1.0
    build: { context: ., target: api }
    ports: ["127.0.0.1:8000:8000"]
    environment:
      <<: *settings
      GOFER_NATS_PASSWORD: ${NATS_API_PASSWORD:?run deploy/make-secrets}
      GOFER_LINK_SECRET: ${GOFER_LINK_SECRET:?run deploy/make-secrets}
      GOFER_OPERATOR_KEY: ${GOFER_OPERATOR_KEY:?run deploy/make-secrets}

  orchestrator:
    <<: *service
    image: gofer-orchestrator:0.1.0
    build: { context: ., target: orchestrator }
    security_opt: # Code blocks run in bubblewrap, which Docker's own profiles refuse
      - no-new-privileges:true
      - seccomp=deploy/k8s/seccomp.json
      - apparmor=unconfined
    environment:
      <<: *settings
      GOFER_NATS_PASSWORD: ${NATS_ORCHESTRATOR_PASSWORD:?run deploy/make-secrets}
      GOFER_LINK_SECRET: ${GOFER_LINK_SECRET:?run deploy/make-secrets}

  browser-worker:
    <<: *service
    image: gofer-browser-worker:0.1.0
    build: { context: ., target: browser-worker }
    security_opt: # a browser for CDP clients also mounts a /proc of its own
      - no-new-privileges:true
      - seccomp=deploy/k8s/seccomp.json
      - apparmor=unconfined
      - systempaths=unconfined
    environment:
      <<: *settings
      GOFER_NATS_PASSWORD: ${NATS_BROWSER_WORKER_PASSWORD:?run deploy/make-secrets}

  llm-gateway:
    <<: *service
    image: gofer-llm-gateway:0.1.0
    build: { context: ., target: llm-gateway }
    environment:
      <<: *settings
      GOFER_NATS_PASSWORD: ${NATS_LLM_GATEWAY_PASSWORD:?run deploy/make-secrets}

  vault:
    <<: *service
    image: gofer-vault:0.1.0
    build: { context: ., target: vault }
    networks: [default, secrets]
    depends_on:
      migrate: { condition: service_completed_successfully }
      vault-unsealer: { condition: service_healthy }
    environment:
      <<: *settings
      GOFER_NATS_PASSWORD: ${NATS_VAULT_PASSWORD:?run deploy/make-secrets}
      GOFER_VAULT_URL: http://vault-server:8200
      GOFER_VAULT_ROLE_ID: ${GOFER_VAULT_ROLE_ID:?run deploy/make-secrets}
      GOFER_VAULT_SECRET_ID: ${GOFER_VAULT_SECRET_ID:?run deploy/make-secrets}

  migrate:
    <<: *confined
    build: { context: ., target: api }
    command: [migrate]
    depends_on:
      postgres: { condition: service_healthy }
      nats: { condition: service_healthy }
      minio: { condition: service_healthy }
      temporal: { condition: service_healthy }
    environment:
      <<: *settings
      GOFER_NATS_PASSWORD: ${NATS_MIGRATE_PASSWORD:?run deploy/make-secrets}

  postgres:
    <<: *postgres
    # An error's detail quotes the row.
    command: [postgres, --log_error_verbosity=terse, --log_min_error_statement=panic, --max_connections=300]
    volumes: ["postgres:/var/lib/postgresql"]
    environment:
      POSTGRES_USER: gofer
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-secrets}

  nats:
    <<: *server
    image: nats:2.12.15-alpine
    command: [--config=/etc/gofer/nats.conf, --jetstream, --store_dir=/data, --http_port=8222]
    volumes: ["./deploy/nats.conf:/etc/gofer/nats.conf:ro", "nats:/data"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz"]
      interval: 2s
      retries: 60
    environment:
      NATS_API_PASSWORD: ${NATS_API_PASSWORD:?run deploy/make-secrets}
      NATS_ORCHESTRATOR_PASSWORD: ${NATS_ORCHESTRATOR_PASSWORD:?run deploy/make-secrets}
      NATS_BROWSER_WORKER_PASSWORD: ${NATS_BROWSER_WORKER_PASSWORD:?run deploy/make-secrets}
      NATS_LLM_GATEWAY_PASSWORD: ${NATS_LLM_GATEWAY_PASSWORD:?run deploy/make-secrets}
      NATS_VAULT_PASSWORD: ${NATS_VAULT_PASSWORD:?run deploy/make-secrets}
      NATS_MIGRATE_PASSWORD: ${NATS_MIGRATE_PASSWORD:?run deploy/make-secrets}

  minio:
    <<: *server
    image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
    command: [server, /data]
    volumes: ["minio:/data"]
    healthcheck:
      test: [CMD, mc, ready, local]
      interval: 2s
      retries: 60
    environment:
      MINIO_ROOT_USER: gofer
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?run deploy/make-secrets}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"

  vault-server:
    <<: *server
    image: hashicorp/vault:2.0.4
    command: [server] # reads /vault/config
    networks: [secrets]
    volumes: ["./deploy/compose/vault.json:/vault/config/vault.json:ro", "vault:/vault/file"]
    environment:
      SKIP_SETCAP: "true"

  # Initializes Vault, and unseals it after each restart. The key has a volume of its own.
  vault-unsealer:
    <<: *confined
    restart: unless-stopped
    build: { context: ., target: vault }
    command: [deploy, vault, --keys=/var/lib/gofer/vault-key.json, --watch=/tmp/ready]
    networks: [secrets]
    volumes: ["vault-key:/var/lib/gofer"]
    depends_on: [vault-server]
    healthcheck:
      test: [CMD, test, -e, /tmp/ready]
      interval: 2s
      retries: 60
    environment:
      GOFER_VAULT_URL: http://vault-server:8200
      GOFER_VAULT_ROLE_ID: ${GOFER_VAULT_ROLE_ID:?run deploy/make-secrets}
      GOFER_VAULT_SECRET_ID: ${GOFER_VAULT_SECRET_ID:?run deploy/make-secrets}

  temporal-postgres:
    <<: *postgres
    networks: [workflows]
    volumes: ["temporal:/var/lib/postgresql"]
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${TEMPORAL_POSTGRES_PASSWORD:?run deploy/make-secrets}

  temporal-schema:
    image: temporalio/admin-tools:1.31.2
    entrypoint: [/bin/sh, /temporal-schema.sh]
    networks: [workflows]
    volumes: ["./deploy/compose/temporal-schema.sh:/temporal-schema.sh:ro"]
    depends_on:
      temporal-postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: ${TEMPORAL_POSTGRES_PASSWORD:?run deploy/make-secrets}

  temporal:
    <<: *server
    image: temporalio/server:1.31.2
    networks: [default, workflows]
    volumes: ["./deploy/compose/temporal.yaml:/etc/temporal/config/dynamicconfig/gofer.yaml:ro"]
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 90
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: temporal-postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_POSTGRES_PASSWORD:?run deploy/make-secrets}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: config/dynamicconfig/gofer.yaml

  temporal-ui: # it has no login, so it only reads, and only on this machine
    <<: *server
    image: temporalio/ui:2.49.1
    ports: ["127.0.0.1:8233:8080"]
    depends_on: [temporal]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: gofer
      TEMPORAL_DISABLE_WRITE_ACTIONS: "true"
      TEMPORAL_NOTIFY_ON_NEW_VERSION: "false"

  otel-collector:
    <<: *server
    image: otel/opentelemetry-collector-contrib:0.159.0
    ports: ["127.0.0.1:8889:8889"] # every service's metrics, for Prometheus
    volumes: ["./deploy/compose/otel-collector.yaml:/etc/otelcol-contrib/config.yaml:ro"]

networks:
  secrets: { internal: true }
  workflows: { internal: true }

volumes:
  postgres:
  nats:
  minio:
  vault:
  vault-key:
  temporal:
