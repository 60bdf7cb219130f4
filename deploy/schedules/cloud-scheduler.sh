#!/bin/sh
# NEVER RUN against Google Cloud: only linted, and its request checked by schema. See docs/deployment.md.
#
# Has Cloud Scheduler launch the flex template each night. First put your own names in cloud-scheduler.json.
# Dataflow refuses a job while another of its name runs, so two nights don't overlap.
set -eu
project=${1:?Usage: cloud-scheduler.sh PROJECT REGION SERVICE_ACCOUNT}
region=${2:?Give the region}
account=${3:?Give the service account that may launch Dataflow jobs}

gcloud scheduler jobs create http tersely-nightly \
    --project="$project" --location="$region" \
    --schedule="30 2 * * *" --time-zone=Etc/UTC --max-retry-attempts=3 \
    --uri="https://dataflow.googleapis.com/v1b3/projects/$project/locations/$region/flexTemplates:launch" \
    --http-method=POST --headers=Content-Type=application/json \
    --message-body-from-file="$(dirname "$0")/cloud-scheduler.json" \
    --oauth-service-account-email="$account"
