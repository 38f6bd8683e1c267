# The companion on WhatsApp. Give Meta https://mcp.example.com/webhook.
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
  # It also holds WHATSAPP_TOKEN, WHATSAPP_PHONE_NUMBER_ID, WHATSAPP_APP_SECRET and WHATSAPP_VERIFY_TOKEN.
  existingSecret: trickbook-companion
  modelUrl: https://models.example.com/v1
  model: a-model-that-calls-tools
  bots:
    whatsapp:
      enabled: true
      extraEnv:
        - name: WHATSAPP_ALLOWED_USERS
          value: "+447700900123,+447700900456"
