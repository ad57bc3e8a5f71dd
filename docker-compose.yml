x-novikoff: &novikoff
  build: .
  restart: unless-stopped
  environment:
    NOVIKOFF_DATABASE_URL: postgresql://novikoff@postgres/novikoff
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, for example in .env}
  depends_on:
    postgres:
      condition: service_healthy

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: novikoff
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, for example in .env}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, novikoff]
      interval: 2s
      retries: 30

  api:
    <<: *novikoff
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *novikoff
    command: [worker]

volumes:
  data:
