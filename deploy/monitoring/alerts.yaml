groups:
  - name: gofer
    rules:
      - record: gofer:browser_demand
        expr: >-
          (sum(gofer_browser_sessions{kind="run"}) or vector(0))
          + (max(gofer_browser_waiters) or vector(0))

      - alert: GoferNoOrchestrator
        expr: absent(gofer_open_runs)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No orchestrator reports, so runs are accepted but not done.

      - alert: GoferNoBrowserWorker
        expr: (sum(gofer_browser_slots) or vector(0)) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No browser worker takes sessions.

      - alert: GoferApiErrors
        expr: >-
          sum(rate(gofer_api_request_seconds_count{status=~"5.."}[5m]))
          / sum(rate(gofer_api_request_seconds_count[5m])) > 0.02
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail. See the api's log."

      - alert: GoferServiceErrors
        expr: >-
          sum by (method) (rate(gofer_bus_request_seconds_count{outcome="unavailable", method!="browser.open"}[5m]))
          / sum by (method) (rate(gofer_bus_request_seconds_count[5m])) > 0.1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.method }} keeps failing. For a vault method, see whether Vault is sealed."

      - alert: GoferModelFailing
        expr: >-
          sum(rate(gofer_model_calls_total{outcome="model"}[10m]))
          / sum(rate(gofer_model_calls_total[10m])) > 0.1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of prompts get no answer from any model."

      - alert: GoferRunsStalled
        expr: >-
          min_over_time(max(gofer_open_runs{status="queued"})[15m:]) > 0
          unless sum(rate(gofer_run_queued_seconds_count[15m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Runs are queued and none starts. Look at Temporal, and at quotas.

      - alert: GoferShortOfBrowsers
        expr: max(gofer_browser_waiters) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} runs wait for a browser. Add workers, or raise maxReplicas."

      - alert: GoferRunsFailing
        expr: >-
          sum(increase(gofer_runs_total{status=~"failed|timed_out"}[30m]))
          / (sum(increase(gofer_runs_total[30m])) > 20) > 0.25
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of runs fail."

      - alert: GoferUnknownSubmits
        expr: max(gofer_open_pauses{kind="unknown_action"}) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} submits have an unknown outcome, and wait for a person."

      - alert: GoferWebhooksFailing
        expr: >-
          sum(rate(gofer_webhooks_total{outcome="failed"}[30m]))
          / sum(rate(gofer_webhooks_total[30m])) > 0.5
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Most attempts to deliver a webhook fail.

      - alert: GoferApiSlow
        expr: >-
          histogram_quantile(0.99, sum by (le) (rate(gofer_api_request_seconds_bucket{method="GET"}[5m]))) > 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The slowest 1% of reads take over {{ $value | humanizeDuration }}."
