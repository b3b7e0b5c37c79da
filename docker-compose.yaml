# Airflow on Celery, with a small Slurm cluster to run the examples on. See docs/guides/deployment.md.
#
#     docker compose up --build --detach
#     docker compose exec api-server cat /secrets/airflow/passwords.json
#
# Airflow is then at http://localhost:8080.
name: airflow-hpc

x-environment: &environment
  # The passwords and keys, which `secrets` writes at the first start.
  AIRFLOW_CONFIG: /secrets/airflow/airflow.cfg
  AIRFLOW__CORE__EXECUTOR: CeleryExecutor
  AIRFLOW__CORE__LOAD_EXAMPLES: "false"
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin
  AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /secrets/airflow/passwords.json
  AIRFLOW__API__BASE_URL: http://localhost:${AIRFLOW_PORT:-8080}
  AIRFLOW__CELERY__WORKER_CONCURRENCY: "4"
  AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL: "30"
  AIRFLOW__HPC__CLUSTERS_FILE: /opt/airflow/docker/clusters.yaml
  AIRFLOW__HPC__RESULTS_URL: file:///opt/airflow/hpc-results
  AIRFLOW__HPC__INSTALLATION: compose
  AIRFLOW_CONN_DEMO: >-
    {"conn_type": "ssh", "host": "cluster", "login": "demo", "extra": {"key_file": "/secrets/airflow/ssh_key",
    "known_hosts": "/secrets/airflow/known_hosts", "no_host_key_check": false}}
  # The image's own wait for the database, which depends_on makes needless.
  CONNECTION_CHECK_MAX_COUNT: "0"

x-health: &health
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 2m

x-airflow: &airflow
  build: .
  environment: *environment
  restart: unless-stopped
  volumes:
    - ./dags:/opt/airflow/dags:ro
    - ./include:/opt/airflow/include:ro
    - ./docker:/opt/airflow/docker:ro
    - airflow-secrets:/secrets/airflow
    - logs:/opt/airflow/logs
    - results:/opt/airflow/hpc-results
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-after-secrets: &after-secrets
  restart: unless-stopped
  depends_on:
    secrets: {condition: service_completed_successfully}

services:
  secrets:
    build: .
    user: "0:0"
    entrypoint: [sh, /opt/airflow/docker/make-secrets.sh, /secrets, "50000:0"]
    volumes:
      - ./docker:/opt/airflow/docker:ro
      - airflow-secrets:/secrets/airflow
      - server-secrets:/secrets/servers
      - cluster-secrets:/secrets/cluster

  postgres:
    <<: *after-secrets
    image: postgres:16
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD_FILE: /secrets/servers/postgres
    volumes:
      - ./docker/ledger.sql:/docker-entrypoint-initdb.d/ledger.sql:ro
      - server-secrets:/secrets/servers:ro
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      # Over TCP, on which the server does not listen until it is set up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, airflow]
      interval: 5s

  redis:
    <<: *after-secrets
    image: redis:7.2
    command: [sh, -c, 'exec docker-entrypoint.sh redis-server --requirepass "$$(cat /secrets/servers/redis)"']
    volumes:
      - server-secrets:/secrets/servers:ro
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'REDISCLI_AUTH="$$(cat /secrets/servers/redis)" redis-cli ping | grep -q PONG']
      interval: 5s

  cluster:
    <<: *after-secrets
    build: docker/cluster
    hostname: cluster
    init: true
    volumes:
      - cluster-secrets:/secrets/cluster:ro
      - cluster-home:/home/demo
      - cluster-state:/var/lib/cluster
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "sinfo --noheader --format %T | grep -qE '^(idle|mixed|allocated|completing)$$'"]
      interval: 10s

  migrate:
    <<: *airflow
    # Opening the ledger migrates it.
    command: [bash, -c, airflow db migrate && airflow-hpc jobs --limit 1]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    command: [airflow, api-server]
    ports: ["127.0.0.1:${AIRFLOW_PORT:-8080}:8080"]
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/api/v2/monitor/health"]
      interval: 10s

  scheduler:
    <<: *airflow
    command: [airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --local, --job-type, SchedulerJob]

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --local, --job-type, DagProcessorJob]

  triggerer:
    <<: *airflow
    command: [airflow, triggerer]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --local, --job-type, TriggererJob]

  worker:
    <<: *airflow
    command: [airflow, celery, worker]
    deploy: {replicas: 2}
    environment:
      <<: *environment
      # So that a stop signals only Celery's main process, which lets its tasks end.
      DUMB_INIT_SETSID: "0"
    stop_grace_period: 1m
    depends_on:
      api-server: {condition: service_healthy}
      cluster: {condition: service_healthy}
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - celery --app airflow.providers.celery.executors.celery_executor.app inspect ping -d "celery@$$(uname -n)"

volumes:
  airflow-secrets:
  server-secrets:
  cluster-secrets:
  postgres:
  logs:
  results:
  cluster-home:
  cluster-state:
