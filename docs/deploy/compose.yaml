# The example town and arena, for this machine. From the repository's root:
#   roost build example-mods
#   export DATABASE_PASSWORD=$(openssl rand -hex 16)    # keep it for later starts
#   docker compose -f docs/deploy/compose.yaml up
#   docker compose -f docs/deploy/compose.yaml exec town roost token ada --database
x-zone: &zone
  build:
    context: ../..
    dockerfile: docs/deploy/Containerfile
  environment:
    ROOST_DATABASE: postgres://roost:${DATABASE_PASSWORD:?choose one}@database/roost
  volumes:
    - ../../example-mods:/game:ro
  depends_on:
    database:
      condition: service_healthy
  # A zone that has lost its lease exits, and must be started again.
  restart: on-failure
  stop_grace_period: 30s

services:
  database:
    image: docker.io/library/postgres:17
    environment:
      POSTGRES_USER: roost
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?choose one}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, localhost]
      interval: 2s
      retries: 30
    restart: unless-stopped

  town:
    <<: *zone
    command: serve /game --listen 0.0.0.0:7878 --zone town --public-url http://localhost:7878/
    ports: ["127.0.0.1:7878:7878"]

  arena:
    <<: *zone
    command: >-
      serve /game --listen 0.0.0.0:7878 --zone arena --public-url http://localhost:7879/
      --config /game/config/zones/arena.toml
    ports: ["127.0.0.1:7879:7878"]

volumes:
  database:
