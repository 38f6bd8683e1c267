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
  # token accepts only what `trickbook-mcp token issue` made, and jwt also the tokens set up below.
  # header trusts whoever can reach the Service.
  mode: jwt
  # Give existingSecret, issuer or both.
  jwt:
    # A Secret that holds the secret of the app's HS256 tokens.
    existingSecret: ""
    key: JWT_SECRET
    # How long the app's tokens are accepted past their expiry. The app itself allows 30.
    appGraceDays: 0
    # An OAuth provider. The audience defaults to the public URL.
    issuer: ""
    audience: ""
    jwksUrl: ""
    # The claim that holds the rider's id, if it is not sub.
    riderClaim: ""
    # What the provider puts before a scope's name, as Cognito and Entra ID do.
    scopePrefix: ""
    # Let callers with no token use the catalogue tools. It applies to auth.mode=token too.
    publicCatalog: false
  header:
    # A bot's service token names its rider in this header too.
    name: x-user-id
    # State that a gateway in front authenticates each caller and overwrites this header.
    setByGateway: false

# Defaults to https://HOST/mcp, with the host of the Ingress or HTTPRoute.
publicUrl: ""
# Besides the route's host and the Service's names.
extraAllowedHosts: []
# Web pages that may call from a browser.
allowedOrigins: []
# Networks whose X-Forwarded-For is believed, for the rate limit of callers with no rider.
# With a route and a ClusterIP Service, it defaults to the private ranges, where a cluster's proxies are.
trustedProxies: []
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

# The companion's bots. They need an image that was built with FEATURES=companion.
companion:
  # A Secret with COMPANION_MONGODB_URI, each bot's secrets and any OPENAI_API_KEY. All its keys become variables.
  # Unless auth.mode is header, it also needs MCP_TOKEN, from `trickbook-mcp token issue --service NAME`.
  existingSecret: ""
  # An OpenAI-compatible API, and a model there that can call tools.
  modelUrl: ""
  model: ""
  # Each key is a command of trickbook-mcp, and gets a Deployment if it is enabled.
  bots:
    telegram:
      enabled: false
      replicaCount: 2
      # Further settings, as a container's env: TELEGRAM_ALLOWED_USERS, COMPANION_DAILY_MESSAGES…
      extraEnv: []
    # It also gets a Service, and the path /webhook on the Ingress or HTTPRoute.
    whatsapp:
      enabled: false
      replicaCount: 2
      extraEnv: []
    bluesky:
      enabled: false
      replicaCount: 2
      extraEnv: []
  resources:
    requests:
      cpu: 100m
      memory: 384Mi
    limits:
      memory: 1Gi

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
