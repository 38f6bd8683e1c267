# The companion on Bluesky. It polls, so nothing needs a route.
# Build the image with --build-arg FEATURES=companion.
mongodb:
  existingSecret: trickbook-mongodb

auth:
  mode: token

companion:
  # It also holds BLUESKY_APP_PASSWORD.
  existingSecret: trickbook-companion
  modelUrl: https://models.example.com/v1
  model: a-model-that-calls-tools
  bots:
    bluesky:
      enabled: true
      extraEnv:
        - name: BLUESKY_HANDLE
          value: pivot.example.com
