"""Run by test_dataflow.py, with the gcp extra on the path. Prints the jobs that would go to Dataflow.

Nothing is submitted: sockets are blocked, gs:// is a dictionary, and each job is made a dry run.
"""
# ruff: noqa: E402

import io
import json
import runpy
import sys
import traceback
from pathlib import Path
from unittest.mock import patch

attempts = []


def block(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        attempts.append(f"{event} {arguments} from {''.join(traceback.format_stack())}")
        raise KeyboardInterrupt(f"Sockets are blocked: {attempts[-1]}")  # A client would retry an OSError.


sys.addaudithook(block)

from apache_beam.io.filesystem import FileMetadata
from apache_beam.io.gcp.gcsfilesystem import GCSFileSystem
from apache_beam.options.pipeline_options import GoogleCloudOptions, TestOptions
from apache_beam.runners.dataflow.dataflow_runner import DataflowRunner
from google.auth.credentials import AnonymousCredentials
from google.auth.exceptions import DefaultCredentialsError
from google.cloud import dataflow_v1beta3

from tersely.cli.main import main

DEPLOY = Path(__file__).parents[2] / "deploy"
objects = {"gs://my-bucket/in.csv": b"text\nThe old bridge will close on Monday.\n"}
jobs = []


class Upload(io.BytesIO):
    def close(self):
        objects[self.path] = self.getvalue()


def create(_, path, *args):
    upload = Upload()
    upload.path = path
    return upload


def run_dry(runner, pipeline, options, run=DataflowRunner.run_pipeline):
    options.view_as(TestOptions).dry_run = True
    result = run(runner, pipeline, options)
    components = runner.proto_pipeline.components
    jobs.append(
        {
            "name": result.job.proto.name,
            "steps": [step.unique_name for step in components.transforms.values()],
            "images": sorted({one.payload[2:].decode() for one in components.environments.values()}),
            "options": options.get_all_options(drop_default=True),
        }
    )
    return result


def tersely(*arguments):
    with patch.object(sys, "stderr", io.StringIO()) as said:
        try:
            main(arguments)
        except SystemExit as end:
            return end.code, said.getvalue()


patch.multiple(
    GCSFileSystem,
    _list=lambda _, prefix: [FileMetadata(path, 1) for path in objects if path.startswith(prefix)],
    exists=lambda _, path: path in objects,
    open=lambda _, path, *args: io.BytesIO(objects[path]),
    delete=lambda _, paths: [objects.pop(path) for path in paths],
).start()
patch.object(GCSFileSystem, "create", create).start()
patch.object(GoogleCloudOptions, "_warn_if_soft_delete_policy_enabled").start()
credentials = patch("google.auth.default", return_value=(AnonymousCredentials(), "my-project")).start()
patch.object(DataflowRunner, "run_pipeline", run_dry).start()

# Both refuse a field that they don't have.
metadata = dataflow_v1beta3.TemplateMetadata.from_json((DEPLOY / "dataflow/metadata.json").read_text())
request = dataflow_v1beta3.LaunchFlexTemplateRequest.from_json(
    (DEPLOY / "schedules/cloud-scheduler.json").read_text()
).launch_parameter

launcher = runpy.run_path(str(DEPLOY / "dataflow/launcher.py"))
from_service = [
    "--runner=DataflowRunner",
    "--project=my-project",
    "--region=europe-west4",
    f"--job_name={request.job_name}",
    f"--temp_location={request.environment.temp_location}",
    f"--service_account_email={request.environment.service_account_email}",
    "--template_location=gs://my-bucket/staging/job_object",
    "--no_use_public_ips",
    *(f"--{name}={value}" for name, value in request.parameters.items()),
]
template_job = launcher["launch"](from_service).job


def drive(words):
    return tersely(*launcher["driver_command"](words.split(), template_job.options))


outcomes = {
    "compress": drive("compress gs://my-bucket/in.csv -o gs://my-bucket/out -- --max_num_workers=50"),
    "local output": drive("compress gs://my-bucket/in.csv -o out"),
    "bad temp": drive("compress gs://my-bucket/in.csv -o gs://my-bucket/out -- --temp_location=/tmp"),
    "no image": drive("compress gs://my-bucket/in.csv -o gs://my-bucket/out -- --sdk_container_image="),
    "no project": tersely("lm", "in.csv", "-o", "out", "--", "--runner=DataflowRunner"),
}
credentials.side_effect = DefaultCredentialsError()
outcomes["no credentials"] = tersely("lm", "gs://my-bucket/other.csv", "-o", "out")
parameters = {one.name: list(one.regexes) for one in metadata.parameters}
print(json.dumps({"jobs": jobs, "outcomes": outcomes, "attempts": attempts, "parameters": parameters}))
