# Three copies behind nginx and two workers, on PostgreSQL and SeaweedFS, at http://localhost:8000.
# Put ASSAY_SECRET_KEY, POSTGRES_PASSWORD and STORAGE_SECRET in a file .env beside this one,
# each from `openssl rand -hex 32`, and run `docker compose up --build`.
name: assay

x-assay: &assay
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  environment:
    ASSAY_DATABASE_URL: postgres://assay:${POSTGRES_PASSWORD:?}@postgres/assay
    ASSAY_BLOB_URL: s3://assay?endpoint=http://storage:8333&region=us-east-1
    AWS_ACCESS_KEY_ID: assay
    AWS_SECRET_ACCESS_KEY: ${STORAGE_SECRET:?}
    ASSAY_SECRET_KEY: ${ASSAY_SECRET_KEY:?}
    ASSAY_PUBLIC_URL: ${ASSAY_PUBLIC_URL:-http://localhost:8000}
    ASSAY_TRUSTED_PROXIES: 172.29.84.0/24
  depends_on:
    postgres: {condition: service_healthy}
    storage: {condition: service_healthy}

services:
  api-1: &api
    <<: *assay
    command: [serve, --role, api, --addr, "0.0.0.0:8000"]
  api-2: *api
  api-3: *api

  worker:
    <<: *assay
    command: [serve, --role, worker, --addr, "0.0.0.0:8000"]
    deploy: {replicas: 2}
    # Calls come first where both share a machine.
    cpu_shares: 128

  nginx:
    image: nginx:stable
    restart: unless-stopped
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on: [api-1, api-2, api-3]

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: assay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, assay]
      interval: 2s
      retries: 30

  storage:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -dir=/data, -s3, -master.telemetry=false]
    environment:
      AWS_ACCESS_KEY_ID: assay
      AWS_SECRET_ACCESS_KEY: ${STORAGE_SECRET:?}
    volumes: ["storage:/data"]
    # It is healthy once the bucket is there, which this also makes.
    healthcheck:
      test: [CMD-SHELL, "printf 's3.bucket.create -name assay\\n' | weed shell; echo s3.bucket.list | weed shell | grep -qw assay"]
      interval: 10s
      retries: 12

networks:
  default:
    ipam:
      config: [{subnet: 172.29.84.0/24}]

volumes:
  postgres:
  storage:
