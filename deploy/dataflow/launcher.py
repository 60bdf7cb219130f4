"""The flex template's launcher. NEVER RUN ON DATAFLOW: the tests build its graph. See docs/deployment.md.

A launcher must submit one job and exit, but Tersely's driver waits for its jobs and then publishes. So the
template's job is the driver: one worker that runs the command, which starts jobs of its own. If the command
fails, Dataflow tries it again, and it continues from the finished parts.
"""

import argparse
import logging
import shlex
import subprocess
import sys
from collections import deque

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, SetupOptions, WorkerOptions
from apache_beam.runners.runner import PipelineResult

from tersely.pipelines.beam_options import refuse_credentials

# The command's own jobs run where the template's does, and as the same account.
INHERITED = (
    "project",
    "region",
    "temp_location",
    "sdk_container_image",
    "service_account_email",
    "network",
    "subnetwork",
    "dataflow_kms_key",
)


def launch(arguments: list[str]) -> PipelineResult:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--command", required=True)
    ours, for_beam = parser.parse_known_args(arguments)
    options = PipelineOptions(for_beam)
    worker = options.view_as(WorkerOptions)
    if not worker.sdk_container_image:
        parser.error("Set the parameter sdk_container_image to the template's own image.")
    command = driver_command(shlex.split(ours.command), options)
    worker.num_workers = worker.max_num_workers = 1
    options.view_as(SetupOptions).sdk_location = "container"
    pipeline = beam.Pipeline(options=options)
    _ = pipeline | "Command" >> beam.Create([command], reshuffle=False) | "Drive" >> beam.Map(drive)
    return pipeline.run()


def driver_command(words: list[str], options: PipelineOptions) -> list[str]:
    refuse_credentials(words)
    given = options.get_all_options(drop_default=True)
    inherited = [f"--{name}={given[name]}" for name in INHERITED if given.get(name)]
    if given.get("use_public_ips") is False:
        inherited.append("--no_use_public_ips")
    split = words.index("--") if "--" in words else len(words)
    # The command's own options come last, and so win.
    return [*words[:split], "--", "--runner=DataflowRunner", *inherited, *words[split + 1 :]]


def drive(command: list[str]) -> None:
    last_lines: deque[str] = deque(maxlen=20)
    call = [sys.executable, "-m", "tersely", *command]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        for line in process.stdout or ():
            logging.info("%s", line.rstrip())
            last_lines.append(line)
    if process.returncode:
        raise RuntimeError(f"tersely exited with status {process.returncode}:\n{''.join(last_lines)}")


if __name__ == "__main__":
    launch(sys.argv[1:])
