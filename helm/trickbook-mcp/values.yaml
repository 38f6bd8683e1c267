# examples/ingress.yaml is a complete file to start from.

image:
  # No image is published. Build the Dockerfile and push it to a registry of yours.
  repository: trickbook-mcp
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

replicaCount: 3

mongodb:
  # Required: a Secret that holds the URI of a replica set or sharded cluster.
  existingSecret: ""
  key: MONGODB_URI
  database: TrickList2

auth:
  # jwt takes the rider from a token. header trusts whoever can reach the Service.
  mode: jwt
  # Give existingSecret, issuer or both.
  jwt:
    # A Secret that holds the secret of the app's HS256 tokens.
    existingSecret: ""
    key: JWT_SECRET
    # An OAuth provider. The audience defaults to the public URL.
    issuer: ""
    audience: ""
    jwksUrl: ""
    # Let callers with no token use the catalogue tools.
    publicCatalog: false
  header:
    name: x-user-id
    # State that a gateway in front authenticates each caller and overwrites this header.
    setByGateway: false

# Defaults to https://HOST/mcp, with the host of the Ingress or HTTPRoute.
publicUrl: ""
# Besides the route's host and the Service's names.
extraAllowedHosts: []
# Web pages that may call from a browser.
allowedOrigins: []
# How long a stopping pod goes on serving. It must exceed the time that your ingress takes to drop it.
drainSeconds: 10
# Further settings, as a container's env: MCP_SITE_URL, MCP_RATE_LIMIT, OTEL_EXPORTER_OTLP_ENDPOINT…
extraEnv: []
# For a private certificate authority, for instance.
extraVolumes: []
extraVolumeMounts: []

service:
  type: ClusterIP
  port: 9101
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  # Leave empty if TLS ends elsewhere or the controller has a default certificate.
  tlsSecretName: ""
  annotations: {}

httpRoute:
  enabled: false
  host: ""
  parentRefs: []
  annotations: {}

resources:
  requests:
    cpu: 250m
    memory: 512Mi
  limits:
    memory: 1Gi

autoscaling:
  enabled: false
  minReplicas: 3
  maxReplicas: 10
  targetCPUUtilizationPercentage: 70

podDisruptionBudget:
  maxUnavailable: 1

# Limits who may connect. Each list holds NetworkPolicy peers, and an empty one admits nobody.
networkPolicy:
  enabled: false
  mcpFrom: []
  adminFrom: []

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
