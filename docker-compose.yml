# docker compose up                                          the bank, and its console on http://127.0.0.1:4700
# docker compose --profile twin up                           two banks side by side
# docker compose run --rm k6                                 the headline lessons, with k6's verdict
# docker compose --env-file observability/compose.env up     with Jaeger and Prometheus
# docker compose up --scale tarjetas=2                       more replicas of any service
name: bcps-bank

x-node: &node
  image: bcps-bank
  pull_policy: never # The `lab` service builds it.
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  healthcheck:
    test: [CMD, node, -e, 'fetch(process.env.HEALTH_URL).then((reply) => process.exit(reply.ok ? 0 : 1))']
    interval: 4s
    timeout: 5s
    retries: 15

x-service: &service
  <<: *node
  depends_on:
    lab: { condition: service_healthy }

x-main: &main
  LAB_URL: http://lab:4700
  BANK: main
  # Inside the Compose network every service has the same port. `front` gives each its own on this machine.
  PORT: 8080
  HEALTH_URL: http://127.0.0.1:8080/readyz
  DATABASE_URL: &database postgres://bcps:bcps@postgres/bcps
  TARJETAS_URL: http://tarjetas:8080
  ANTIFRAUDE_URL: http://antifraude:8080
  CUENTAS_URL: http://cuentas:8080
  OTEL_EXPORTER_OTLP_ENDPOINT: ${BCPS_OTLP_ENDPOINT:-}

x-twin: &twin
  <<: *service
  profiles: [twin]
  environment:
    <<: *main
    BANK: twin
    DATABASE_URL: postgres://bcps:bcps@postgres/bcps_twin
    TARJETAS_URL: http://twin-tarjetas:8080
    ANTIFRAUDE_URL: http://twin-antifraude:8080
    CUENTAS_URL: http://twin-cuentas:8080
    ALLOWED_HOSTS: twin-tpv-gateway,twin-tarjetas,twin-antifraude,twin-cuentas

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    # It has no published port, so this password opens nothing outside the Compose network.
    environment: { POSTGRES_USER: bcps, POSTGRES_PASSWORD: bcps }
    volumes: ['data:/var/lib/postgresql']
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers on its socket too.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, bcps]
      interval: 2s
      retries: 30

  lab:
    <<: *node
    build: .
    command: [node, dist/lab.js]
    environment:
      DATABASE_URL: *database
      HEALTH_URL: http://127.0.0.1:4700/healthz
    ports: ['127.0.0.1:4700:4700']
    depends_on:
      postgres: { condition: service_healthy }

  tpv-gateway: { <<: *service, environment: *main, command: [node, dist/host.js, tpv-gateway] }
  tarjetas: { <<: *service, environment: *main, command: [node, dist/host.js, tarjetas] }
  antifraude: { <<: *service, environment: *main, command: [node, dist/host.js, antifraude] }
  cuentas: { <<: *service, environment: *main, command: [node, dist/host.js, cuentas] }

  # A service that published a port itself could not be scaled. This passes each connection on to a replica.
  front:
    <<: *node
    command: [node, dist/front.js, main]
    environment: { HEALTH_URL: 'http://127.0.0.1:4701/readyz' }
    ports: ['127.0.0.1:4701:4701', '127.0.0.1:4702:4702', '127.0.0.1:4703:4703', '127.0.0.1:4704:4704']
    depends_on: &bank-is-up
      tpv-gateway: { condition: service_healthy }
      tarjetas: { condition: service_healthy }
      antifraude: { condition: service_healthy }
      cuentas: { condition: service_healthy }

  twin-tpv-gateway: { <<: *twin, command: [node, dist/host.js, tpv-gateway] }
  twin-tarjetas: { <<: *twin, command: [node, dist/host.js, tarjetas] }
  twin-antifraude: { <<: *twin, command: [node, dist/host.js, antifraude] }
  twin-cuentas: { <<: *twin, command: [node, dist/host.js, cuentas] }
  twin-front:
    <<: *service
    profiles: [twin]
    command: [node, dist/front.js, twin]
    environment: { HEALTH_URL: 'http://127.0.0.1:4705/readyz' }
    ports: ['127.0.0.1:4705:4705', '127.0.0.1:4706:4706', '127.0.0.1:4707:4707', '127.0.0.1:4708:4708']

  k6:
    image: grafana/k6:1.2.3
    profiles: [k6]
    command: [run, --no-usage-report, --quiet, /k6/lesson.ts]
    environment:
      LAB_URL: http://lab:4700
      LESSON: ${LESSON:-cascade,orphaned-hold,lost-answer}
    volumes: ['./k6:/k6:ro']
    depends_on: *bank-is-up

  jaeger:
    image: jaegertracing/jaeger:2.10.0
    profiles: [observability]
    ports: ['127.0.0.1:16686:16686']

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [observability]
    volumes: ['./observability:/etc/prometheus:ro']
    ports: ['127.0.0.1:9090:9090']

volumes:
  data:
