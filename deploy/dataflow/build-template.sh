#!/bin/sh
# NEVER RUN: this script has only been linted. See docs/deployment.md.
#
# Builds and pushes the image, and writes the flex template that names it.
set -eu
image=${1:?Usage: build-template.sh IMAGE gs://BUCKET/templates/tersely.json}
template=${2:?Give the address of the template}
cd "$(dirname "$0")/../.."

docker build --platform linux/amd64 --file deploy/Dockerfile --target dataflow --tag "$image" .
docker push "$image"
gcloud dataflow flex-template build "$template" \
    --image="$image" --sdk-language=PYTHON --metadata-file=deploy/dataflow/metadata.json
