# A Gateway API route with an OAuth provider, autoscaling, monitoring and traces.
image:
  repository: registry.example.com/trickbook-mcp

mongodb:
  existingSecret: trickbook-mcp

auth:
  jwt:
    issuer: https://login.example.com
    publicCatalog: true

httpRoute:
  enabled: true
  host: mcp.example.com
  parentRefs:
    - name: public
      namespace: gateway

autoscaling:
  enabled: true

networkPolicy:
  enabled: true
  mcpFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: gateway
  adminFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring

serviceMonitor:
  enabled: true
prometheusRule:
  enabled: true
dashboard:
  enabled: true

extraEnv:
  - name: OTEL_EXPORTER_OTLP_ENDPOINT
    value: http://collector.monitoring:4318
