groups:
  - name: trickbook-mcp
    rules:
      - alert: TrickbookDown
        expr: absent(up{job="trickbook-mcp"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica answers Prometheus.

      - alert: TrickbookStoreUnreachable
        expr: max by (namespace) (trickbook_store_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No replica reaches MongoDB.

      - alert: TrickbookCallsFailing
        # A caller's own mistakes are left out.
        expr: |
          sum by (namespace) (rate(trickbook_calls_total{outcome=~"unavailable|outcome_unknown|internal"}[5m]))
            / sum by (namespace) (rate(trickbook_calls_total[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 2% of calls fail on the service's side.

      - alert: TrickbookTokensRefused
        # These tokens look right and fail a check that a setting decides. Expired ones, revoked
        # ones and a scanner's junk are left out.
        expr: |
          sum by (namespace) (rate(trickbook_refusals_total{reason=~"bad_signature|wrong_issuer|wrong_audience|missing_claim"}[15m]))
            > 0.1 * sum by (namespace) (rate(trickbook_calls_total[15m]))
            and sum by (namespace) (increase(trickbook_refusals_total{reason=~"bad_signature|wrong_issuer|wrong_audience|missing_claim"}[15m])) > 3
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Many tokens are refused, as when JWT_SECRET, JWT_ISSUER or JWT_AUDIENCE is wrong.

      - alert: TrickbookSignInUnavailable
        expr: |
          sum by (namespace) (rate(trickbook_refusals_total{reason=~"keys_unavailable|store_unavailable"}[5m]))
            > 0.02 * sum by (namespace) (rate(trickbook_calls_total[5m]))
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: Tokens cannot be checked, for want of the provider's keys or the store.

      - alert: TrickbookRequestsMisaddressed
        expr: |
          sum by (namespace) (rate(trickbook_refusals_total{reason=~"host_not_allowed|origin_not_allowed|unexpected_proxy"}[5m]))
            > sum by (namespace) (rate(trickbook_calls_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Most requests are refused for their Host, Origin or proxy.

      - alert: TrickbookCallsSlow
        expr: |
          histogram_quantile(0.99,
            sum by (namespace, le) (rate(mcp_server_operation_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of calls take more than a second.

      - alert: TrickbookCatalogStale
        expr: trickbook_catalog_age_seconds > 30
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A replica's catalogue is stale, and is refused at 15 minutes old.

      - alert: TrickbookOverloaded
        expr: avg_over_time(trickbook_calls_in_flight[2m]) > 256
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Calls are piling up on a replica.

      - alert: TrickbookTransactionsAbandoned
        expr: sum by (namespace) (increase(trickbook_swept_transactions_total[5m])) > 0
        # One crash stays in the window for 5 minutes, and does not fire this.
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Replicas keep dying or stalling in the middle of writes.

      - alert: TrickbookModelMissing
        # Silent when no replica has had a model lately, as with MCP_EMBEDDINGS=false.
        expr: |
          trickbook_embedding_model_loaded == 0
            and on (namespace) max by (namespace) (max_over_time(trickbook_embedding_model_loaded[6h])) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A replica recalls by keywords only.
