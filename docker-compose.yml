# PostgreSQL, two replicas, backups and a TLS proxy. `rdlrr secrets` writes the .env that this needs: see docs/site.md.
#
#   Read the logs                 docker compose logs -f replica-1 replica-2
#   Replace a lost admin key      docker compose exec replica-1 rdlrr admin-key
#   Restart without a pause       docker compose restart replica-1, and when it is healthy, the other
#   Change the encryption key     put it in .env; docker compose run --rm replica-1 reencrypt; docker compose up -d
#   Destroy all but the backups   docker compose down --volumes
#
# Backups go by BACKUP_HOURS, BACKUP_KEEP, BACKUP_FOLDER and BACKUP_USER (the folder's owner, as 1000:1000) in .env.
name: rdlrr

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates, unlike the default

x-replica: &replica
  <<: *service
  image: localhost/rdlrr
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  env_file: .env
  environment:
    RDLRR_ADMIN_KEY: ${RDLRR_ADMIN_KEY:?run rdlrr secrets first}
    RDLRR_DATABASE_URL: postgresql://rdlrr:${POSTGRES_PASSWORD:?run rdlrr secrets first}@database/rdlrr
    # Replicas publish no port, so whatever calls them is the proxy.
    FORWARDED_ALLOW_IPS: "*"
  networks: [default, storage]
  stop_grace_period: 20s
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    <<: *service
    image: docker.io/library/postgres:17
    # A statement that fails would be logged with its values, which may be names.
    command: [postgres, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: rdlrr
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run rdlrr secrets first}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [storage]
    shm_size: 256m
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=rdlrr]
      interval: 5s
      start_period: 1m

  replica-1: *replica
  replica-2: *replica

  backup:
    <<: *replica
    command: [backup, /backups, --every, "${BACKUP_HOURS:-24}", --keep, "${BACKUP_KEEP:-14}"]
    # A folder and no volume, so that `down --volumes` spares it. Docker makes it for root.
    volumes: ["${BACKUP_FOLDER:-./backups}:/backups"]
    working_dir: /backups
    user: ${BACKUP_USER:-0:0}
    networks: [storage]
    healthcheck:
      disable: true
    depends_on:
      replica-1:
        condition: service_started

  proxy:
    <<: *service
    image: docker.io/library/caddy:2
    environment:
      RDLRR_HOST: ${RDLRR_HOST:?run rdlrr secrets first}
      RDLRR_TLS: ${RDLRR_TLS:-internal}
    ports: ["80:80", "443:443"]
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on: [replica-1, replica-2]

networks:
  storage:
    internal: true

volumes:
  database:
  certificates:
