# Put POSTGRES_PASSWORD and NOVIKOFF_API_KEYS in .env, then: docker compose up --detach --build
# docs/guides/deployment.md has the rest.

x-environment: &environment
  NOVIKOFF_DATABASE_URL: postgresql://novikoff@postgres/novikoff
  # Kept out of the URL, where some characters would need escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, for example in .env}

x-novikoff: &novikoff
  build: .
  init: true
  restart: unless-stopped
  environment: *environment
  env_file:
    - path: novikoff.env
      required: false
  mem_limit: ${NOVIKOFF_MEMORY:-8g}
  read_only: true
  # For uploads and compiled loops. A tmpfs would count against the memory.
  volumes: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    mem_limit: ${POSTGRES_MEMORY:-2g}
    # Parallel queries outgrow Docker's 64 MB. Only what is in use counts against the memory.
    shm_size: ${POSTGRES_MEMORY:-2g}
    logging: *logging
    environment:
      POSTGRES_USER: novikoff
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, for example in .env}
    # Each API process may open 20 connections, and each worker 40.
    command: [postgres, -c, max_connections=400]
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image's first, temporary server does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, novikoff]
      interval: 2s
      retries: 30
      # After a crash it replays its log first, which can take minutes.
      start_period: 5m

  migrate:
    <<: *novikoff
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  # Gives the role `analyst` the documented tables to read, and a login if it has a password.
  # They show it the workspace `default` only. docs/reference/sql.md says how to read another.
  analyst:
    image: postgres:17
    restart: "no"
    mem_limit: 256m
    logging: *logging
    environment:
      <<: *environment
      ANALYST_PASSWORD: ${ANALYST_PASSWORD:-}
    command:
      - sh
      - -c
      - |
        psql --quiet --set ON_ERROR_STOP=1 "$$NOVIKOFF_DATABASE_URL" <<'SQL'
        \getenv password ANALYST_PASSWORD
        SELECT 'CREATE ROLE analyst' WHERE to_regrole('analyst') IS NULL \gexec
        SELECT format('ALTER ROLE analyst %s PASSWORD %L CONNECTION LIMIT 20',
            CASE :'password' WHEN '' THEN 'NOLOGIN' ELSE 'LOGIN' END, nullif(:'password', '')) \gexec
        GRANT SELECT ON run_summaries, classifier_summaries, model_summaries,
            evaluation_summaries, term_summaries, term_points, trace_steps TO analyst;
        SQL
    depends_on:
      migrate:
        condition: service_completed_successfully

  api:
    <<: *novikoff
    command: [serve, --host, 0.0.0.0, --port, "${PORT:-8000}", --no-worker]
    environment:
      <<: *environment
      NOVIKOFF_API_KEYS: ${NOVIKOFF_API_KEYS:?Set NOVIKOFF_API_KEYS, for example in .env}
    ports:
      - ${ADDRESS:-127.0.0.1}:${PORT:-8000}:${PORT:-8000}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection("127.0.0.1", ${PORT:-8000});
          c.request("GET", "/readyz"); assert c.getresponse().status == 200
      interval: 10s
      start_period: 2m

  worker:
    <<: *novikoff
    command: [worker]
    deploy:
      replicas: ${WORKERS:-1}
    healthcheck:
      test: [CMD, novikoff, worker, --check]
      interval: 30s
      start_period: 2m

volumes:
  data:
