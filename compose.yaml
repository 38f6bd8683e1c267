# Two replicas behind a proxy at http://127.0.0.1:9101/mcp, for one machine.
# The x-user-id header is trusted and MongoDB has no password, so publish nothing beyond loopback.
name: trickbook

x-service: &service
  image: trickbook-mcp:local
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    MONGODB_URI: mongodb://mongo:27017/?replicaSet=rs0
    MCP_AUTH: header
    MCP_DRAIN_SECONDS: "3"
    # The name by which the companion reaches the replicas.
    MCP_ALLOWED_HOSTS: proxy

x-replica: &replica
  <<: *service
  restart: unless-stopped
  stop_grace_period: 15s
  depends_on:
    seed:
      condition: service_completed_successfully

x-bot: &bot
  image: trickbook-companion:local
  build:
    context: .
    args: {FEATURES: companion}
  pull_policy: build
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  # A model on this machine is at http://host.docker.internal:PORT/v1.
  extra_hosts: ["host.docker.internal:host-gateway"]
  depends_on: [proxy]

x-bot-environment: &bot-environment
  MCP_URL: http://proxy:9101/mcp
  COMPANION_MONGODB_URI: mongodb://mongo:27017/trickbook_companion?replicaSet=rs0
  OPENAI_BASE_URL:
  OPENAI_API_KEY:
  COMPANION_MODEL:

services:
  mongo:
    image: docker.io/library/mongo:7.0
    command: [--replSet, rs0, --bind_ip_all]
    restart: unless-stopped
    volumes: ["mongo:/data/db"]
    healthcheck:
      # The first check also starts the replica set, which transactions need.
      test:
        - CMD
        - mongosh
        - --quiet
        - --eval
        - |
          if (!db.hello().setName) rs.initiate({_id: "rs0", members: [{_id: 0, host: "mongo:27017"}]});
          quit(db.hello().isWritablePrimary ? 0 : 1);
      interval: 5s
      start_period: 60s

  seed:
    <<: *service
    build: .
    pull_policy: build
    command: [seed]
    depends_on:
      mongo:
        condition: service_healthy

  replica-1: *replica
  replica-2: *replica

  proxy:
    image: docker.io/library/traefik:v3
    command:
      - --entrypoints.mcp.address=:9101
      - --providers.file.filename=/etc/traefik/routes.yaml
      - --global.checknewversion=false
    restart: unless-stopped
    ports: ["127.0.0.1:9101:9101"]
    configs:
      - source: routes
        target: /etc/traefik/routes.yaml
    depends_on: [replica-1, replica-2]

  # Each bot is started by `docker compose --profile NAME up`. It takes its settings from your shell or from .env.
  telegram:
    <<: *bot
    profiles: [telegram]
    command: [telegram]
    environment:
      <<: *bot-environment
      TELEGRAM_BOT_TOKEN:
      TELEGRAM_ALLOWED_USERS:

  whatsapp:
    <<: *bot
    profiles: [whatsapp]
    command: [whatsapp]
    # Meta needs HTTPS, so put a proxy or a tunnel before this port.
    ports: ["127.0.0.1:9103:9103"]
    environment:
      <<: *bot-environment
      WHATSAPP_TOKEN:
      WHATSAPP_PHONE_NUMBER_ID:
      WHATSAPP_APP_SECRET:
      WHATSAPP_VERIFY_TOKEN:
      WHATSAPP_ALLOWED_USERS:

  bluesky:
    <<: *bot
    profiles: [bluesky]
    command: [bluesky]
    environment:
      <<: *bot-environment
      BLUESKY_HANDLE:
      BLUESKY_APP_PASSWORD:
      BLUESKY_SERVICE:
      BLUESKY_POLL_SECONDS:
      COMPANION_DRY_RUN:

configs:
  routes:
    content: |
      http:
        routers:
          mcp:
            rule: PathPrefix(`/`)
            service: replicas
        services:
          replicas:
            loadBalancer:
              servers:
                - url: http://replica-1:9101
                - url: http://replica-2:9101
              healthCheck: {path: /ready, interval: 1s, timeout: 900ms}

volumes:
  mongo:
