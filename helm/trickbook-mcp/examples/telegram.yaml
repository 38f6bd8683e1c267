# One service for hosts and for the companion on Telegram, all with tokens from `token issue`.
# Build the image with --build-arg FEATURES=companion.
mongodb:
  existingSecret: trickbook-mongodb

auth:
  mode: token

ingress:
  enabled: true
  className: traefik
  host: mcp.example.com
  tlsSecretName: mcp-example-com-tls

companion:
  existingSecret: trickbook-companion
  modelUrl: https://models.example.com/v1
  model: a-model-that-calls-tools
  bots:
    telegram:
      enabled: true
      extraEnv:
        - name: TELEGRAM_ALLOWED_USERS
          value: "1234567,7654321"
