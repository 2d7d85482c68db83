# Two nodes on PostgreSQL, behind Caddy, which gets the certificate. See docs/hosting.md.
services:
  proxy:
    image: caddy:2
    configs: [{ source: caddyfile, target: /etc/caddy/Caddyfile }]
    command: caddy run --config /etc/caddy/Caddyfile
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    restart: unless-stopped

  one: &node
    build: .
    environment:
      WETINK_MODE: write
      WETINK_PUBLIC_URL: https://${WETINK_DOMAIN:?}
      WETINK_SECRET_KEY: ${WETINK_SECRET_KEY:?}
      # Set one of these two, or neither for a server that is open to strangers.
      WETINK_API_KEY: ${WETINK_API_KEY:-}
      WETINK_OAUTH: ${WETINK_OAUTH:-}
      WETINK_WALLETCONNECT_PROJECT_ID: ${WETINK_WALLETCONNECT_PROJECT_ID:-}
      WETINK_PROFILE: ${WETINK_PROFILE:-}
      WETINK_CHAINS: ${WETINK_CHAINS:-}
      WETINK_RPC_1: ${WETINK_RPC_1:-}
      WETINK_RPC_10: ${WETINK_RPC_10:-}
      WETINK_RPC_137: ${WETINK_RPC_137:-}
      WETINK_RPC_8453: ${WETINK_RPC_8453:-}
      WETINK_RPC_42161: ${WETINK_RPC_42161:-}
      WETINK_DATABASE_URL: postgresql://wetink:${POSTGRES_PASSWORD:?}@database/wetink
      # Only the proxy can reach a node, and it overwrites this header.
      FORWARDED_ALLOW_IPS: "*"
    depends_on:
      database: { condition: service_healthy }
    stop_grace_period: 30s
    restart: unless-stopped

  two: *node

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: wetink
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wetink]
      interval: 5s
    volumes: [plans:/var/lib/postgresql/data]
    restart: unless-stopped

configs:
  caddyfile:
    content: |
      ${WETINK_DOMAIN:?} {
        reverse_proxy one:8737 two:8737 {
          # Without these, half of all requests fail while one node is down.
          lb_try_duration 10s
          health_uri /health
          health_interval 5s
          # A node closes a connection that has been idle for 75 s.
          transport http {
            keepalive 60s
          }
        }
      }

volumes:
  certificates:
  plans:
