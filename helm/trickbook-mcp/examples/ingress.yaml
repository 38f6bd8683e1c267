# Three replicas behind an Ingress, for callers with the TrickBook app's tokens.
# The Secret holds MONGODB_URI and JWT_SECRET.
image:
  repository: registry.example.com/trickbook-mcp

mongodb:
  existingSecret: trickbook-mcp

auth:
  jwt:
    existingSecret: trickbook-mcp

ingress:
  enabled: true
  className: traefik
  host: mcp.example.com
  tlsSecretName: mcp-example-com-tls
