# Three hubs on one PostgreSQL, behind Caddy. Put CANON_PUBLIC_URL and POSTGRES_PASSWORD in .env.
# See docs/operations.md.
name: canon

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

services:
  hub:
    <<: *service
    build: .
    command:
      - --public-url=${CANON_PUBLIC_URL:?such as https://canon.example.com}
      - --trust-proxy=172.29.74.0/24
    environment:
      CANON_DATABASE_URL: postgres://canon@postgres/canon
      PGPASSWORD: ${POSTGRES_PASSWORD:?any long random text}
      CANON_BLOB_URL: ${CANON_BLOB_URL:-/files}
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      CANON_METRICS_TOKEN:
    volumes:
      - files:/files
      - backups:/backups
    deploy:
      replicas: 3
    stop_grace_period: 25s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    <<: *service
    image: postgres:15
    environment:
      POSTGRES_USER: canon
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?any long random text}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=canon]
      interval: 2s
      retries: 30

  caddy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    configs:
      - { source: caddy, target: /etc/caddy/Caddyfile }
    volumes:
      - caddy:/data
    depends_on: [hub]

configs:
  caddy:
    content: |
      ${CANON_PUBLIC_URL} {
        reverse_proxy {
          dynamic a hub 7420 {
            refresh 5s
          }
          lb_try_duration 5s
        }
      }

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.74.0/24

volumes:
  backups:
  caddy:
  files:
  postgres:
