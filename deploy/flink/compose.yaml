# NEVER RUN: this file has only been checked by `docker compose config`. See docs/deployment.md.
#
#   export DATA=/path/to/data     # a folder that user 9999 can write to
#   docker compose -f deploy/flink/compose.yaml up --build --detach --wait
#   docker compose -f deploy/flink/compose.yaml run --rm driver compress articles -o short --rate 0.6
name: tersely

x-tersely: &tersely
  image: tersely-flink
  pull_policy: never
  init: true
  volumes:
    - ${DATA:?Set DATA to the folder with the inputs and outputs}:/data
  environment:
    TERSELY_WORKER_MEGABYTES: 3000
    # For s3:// paths. Each is passed on from the shell, if set.
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:
    AWS_DEFAULT_REGION:
    AWS_ENDPOINT_URL:

services:
  jobmanager:
    image: tersely-flink
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
      target: flink
      args:
        EXTRAS: aws
    command: [jobmanager.sh, start-foreground]
    restart: unless-stopped
    # Whoever reaches this port can run any code.
    ports: ["127.0.0.1:8081:8081"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://localhost:8081/overview')"]
      interval: 5s
      retries: 30

  taskmanager:
    <<: *tersely
    command: [taskmanager.sh, start-foreground]
    restart: unless-stopped
    scale: 2
    depends_on:
      jobmanager:
        condition: service_healthy

  driver:
    <<: *tersely
    profiles: [driver]
    entrypoint:
      - sh
      - -c
      - >-
        exec tersely "$$@" -- --runner=FlinkRunner --flink_master=jobmanager:8081
        --flink_job_server_jar=/opt/job-server/job-server.jar --environment_type=PROCESS
      - tersely
