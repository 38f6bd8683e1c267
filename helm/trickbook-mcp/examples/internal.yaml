# No public route. Only the TrickBook backend may call, and it names the rider in a header.
image:
  repository: registry.example.com/trickbook-mcp

mongodb:
  existingSecret: trickbook-backend
  key: ATLAS_URI

auth:
  mode: header
  header:
    name: x-trickbook-user-id

networkPolicy:
  enabled: true
  mcpFrom:
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: trickbook-backend
