# Samples are a minute apart. Each test has a moment that must be quiet, then one that must fire.
rule_files: [alerts.yaml]

tests:
  - name: one replica down is no outage, and both are
    interval: 1m
    input_series:
      - series: 'up{job="trickbook-mcp", instance="a"}'
        values: 0x20
      - series: 'up{job="trickbook-mcp", instance="b"}'
        values: 1x10 0x9
    alert_rule_test:
      - {alertname: TrickbookDown, eval_time: 9m}
      - alertname: TrickbookDown
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica answers Prometheus.

  - name: the store is unreachable once the last replica loses it
    interval: 1m
    input_series:
      - series: 'trickbook_store_up{instance="a"}'
        values: 0x20
      - series: 'trickbook_store_up{instance="b"}'
        values: 1x10 0x9
    alert_rule_test:
      - {alertname: TrickbookStoreUnreachable, eval_time: 9m}
      - alertname: TrickbookStoreUnreachable
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica reaches MongoDB.

  - name: our failures count, and callers' mistakes do not
    interval: 1m
    input_series:
      - series: 'trickbook_calls_total{outcome="ok"}'
        values: 0+100x30
      - series: 'trickbook_calls_total{outcome="not_found"}'
        values: 0+100x30
      - series: 'trickbook_calls_total{outcome="unavailable"}'
        values: 0+1x15 35+20x14
    alert_rule_test:
      - {alertname: TrickbookCallsFailing, eval_time: 14m}
      - alertname: TrickbookCallsFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Over 2% of calls fail on the service's side.

  - name: expired tokens and a stray forgery are quiet, and a wrong secret is not
    interval: 1m
    input_series:
      - series: 'trickbook_calls_total{outcome="ok"}'
        values: 0x50
      - series: 'trickbook_refusals_total{reason="expired_token"}'
        values: 0+100x50
      - series: 'trickbook_refusals_total{reason="bad_signature"}'
        values: 0 0 1x22 2+1x25
    alert_rule_test:
      - {alertname: TrickbookTokensRefused, eval_time: 14m}
      - alertname: TrickbookTokensRefused
        eval_time: 36m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Many tokens are refused, as when JWT_SECRET, JWT_ISSUER or JWT_AUDIENCE is wrong.

  - name: one blip in checking tokens is quiet, and an outage is not
    interval: 1m
    input_series:
      - series: 'trickbook_calls_total{outcome="ok"}'
        values: 0+100x30
      - series: 'trickbook_refusals_total{reason="keys_unavailable"}'
        values: 0 0 500x13 550+50x14
    alert_rule_test:
      - {alertname: TrickbookSignInUnavailable, eval_time: 8m}
      - alertname: TrickbookSignInUnavailable
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Tokens cannot be checked, for want of the provider's keys or the store.

  - name: a scanner with the wrong Host is quiet, and a proxy with it is not
    interval: 1m
    input_series:
      - series: 'trickbook_calls_total{outcome="ok"}'
        values: 0+100x15 1500x19
      - series: 'trickbook_refusals_total{reason="host_not_allowed"}'
        values: 0+5x15 175+100x19
    alert_rule_test:
      - {alertname: TrickbookRequestsMisaddressed, eval_time: 14m}
      - alertname: TrickbookRequestsMisaddressed
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Most requests are refused for their Host, Origin or proxy.

  - name: five slow calls in a hundred are too many
    interval: 1m
    input_series:
      - series: 'mcp_server_operation_duration_seconds_bucket{le="1"}'
        values: 0+100x15 1595+95x19
      - series: 'mcp_server_operation_duration_seconds_bucket{le="2.5"}'
        values: 0+100x35
      - series: 'mcp_server_operation_duration_seconds_bucket{le="+Inf"}'
        values: 0+100x35
    alert_rule_test:
      - {alertname: TrickbookCallsSlow, eval_time: 14m}
      - alertname: TrickbookCallsSlow
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 1% of calls take more than a second.

  - name: only the replica that lost touch is stale
    interval: 1m
    input_series:
      - series: 'trickbook_catalog_age_seconds{instance="a"}'
        values: 0 45 0 0 0 60+60x5
      - series: 'trickbook_catalog_age_seconds{instance="b"}'
        values: 0x10
    alert_rule_test:
      - {alertname: TrickbookCatalogStale, eval_time: 3m}
      - alertname: TrickbookCatalogStale
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: A replica's catalogue is stale, and is refused at 15 minutes old.

  - name: a burst is not overload
    interval: 1m
    input_series:
      - series: 'trickbook_calls_in_flight'
        values: 5 900 5x8 400x10
    alert_rule_test:
      - {alertname: TrickbookOverloaded, eval_time: 6m}
      - alertname: TrickbookOverloaded
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Calls are piling up on a replica.

  - name: one crash is quiet, and a run of them is not
    interval: 1m
    input_series:
      - series: 'trickbook_swept_transactions_total'
        values: 0 8x25 9+1x20
    alert_rule_test:
      - {alertname: TrickbookTransactionsAbandoned, eval_time: 17m}
      - alertname: TrickbookTransactionsAbandoned
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Replicas keep dying or stalling in the middle of writes.

  - name: a model that is off everywhere is quiet, and one that failed is not
    interval: 1m
    input_series:
      - series: 'trickbook_embedding_model_loaded{instance="a"}'
        values: 0x30
      - series: 'trickbook_embedding_model_loaded{instance="b"}'
        values: 0x15 1x14
    alert_rule_test:
      - {alertname: TrickbookModelMissing, eval_time: 14m}
      - alertname: TrickbookModelMissing
        eval_time: 28m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: A replica recalls by keywords only.
