# PostgreSQL, Redis and workers on one host. See docs/many-machines.md.
#
#   docker compose up --detach --build
#   docker compose run --rm crawl
#
# Set these in a file named .env beside this one. Passwords go into URLs: make them with `openssl rand -hex 24`.
#   POSTGRES_PASSWORD, REDIS_PASSWORD, CONTACT (your page's URL), LIST (the list's path); and TZ, DEADLINE, WORKERS.
name: tld-census

x-census: &census
  image: tld-census
  pull_policy: never
  init: true
  environment:
    TLD_CENSUS_DB: postgresql://census:${POSTGRES_PASSWORD:?}@postgres/census
    TLD_CENSUS_REDIS: redis://:${REDIS_PASSWORD:?}@redis
    TLD_CENSUS_REQUEST_LOG: /var/lib/tld-census/requests
    TLD_CENSUS_CONTACT: ${CONTACT:?}
    TZ: ${TZ:-UTC}
  ulimits:
    nofile: 65536
  stop_grace_period: 60s
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: census
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, census]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    # It saves nothing, since the database holds the truth. The password goes by standard input, and so is in no title.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        save ""
        requirepass $$REDISCLI_AUTH
        END
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep PONG]
      interval: 5s

  worker:
    <<: *census
    build:
      context: ..
      dockerfile: deploy/Containerfile
    command: [worker, --wait, "172800"]
    # A worker ends with its night, and the next one starts afresh.
    restart: unless-stopped
    deploy:
      replicas: ${WORKERS:-2}
    volumes:
      - state:/var/lib/tld-census

  crawl:
    <<: *census
    profiles: [night]
    command: [crawl, /list, --deadline, "${DEADLINE:-8h}"]
    volumes:
      - state:/var/lib/tld-census
      - type: bind
        source: ${LIST:?}
        target: /list
        read_only: true

volumes:
  postgres:
  state:
