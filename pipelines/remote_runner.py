"""A runner other than the local one: check that it fits, and submit pipelines to it."""

import json
import logging
import re
import shutil
import signal
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cache
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.options import pipeline_options as views
from apache_beam.portability.api import beam_job_api_pb2
from apache_beam.runners.dataflow.dataflow_runner import DataflowRunner
from apache_beam.runners.portability import job_server
from apache_beam.runners.portability.flink_runner import MAGIC_HOST_NAMES, FlinkRunner
from apache_beam.runners.portability.portable_runner import PortableRunner
from apache_beam.runners.runner import PipelineResult, create_runner

from tersely.errors import UsageError
from tersely.pipelines import beam_options
from tersely.pipelines.buckets import check_location, has_gcp_extra
from tersely.pipelines.flink import FlinkCluster
from tersely.transforms import storage
from tersely.transforms.credentials import redact

WORKER_COMMAND = "tersely-worker"

_CONNECT_SECONDS = 20
# With any of these, Beam returns with no batch job run.
_NO_RESULT = ("dry_run", "output_executable_path", "streaming", "template_location")
_INSTALLS_PACKAGES = {"extra_packages", "requirements_file", "setup_file"}


class RemoteRunner:
    def __init__(self, name: str, beam_args: Sequence[str]) -> None:
        beam_options.refuse_credentials(beam_args)
        self.options, unknown = beam_options.parse(beam_args)
        try:
            self._runner: Any = create_runner(name)
        except (ValueError, ImportError, AttributeError) as error:
            raise UsageError(f"Beam can't use the runner {name!r}: {error}") from error
        self._given = set(self.options.get_all_options(drop_default=True))
        self._given |= {argument[2:].partition("=")[0] for argument in beam_args if argument.startswith("--")}
        for option in self._given.intersection(_NO_RESULT):
            raise UsageError(
                f"Tersely runs a batch job and waits for it, so --{option} doesn't fit. Leave it out."
            )
        if "sdk_location" not in self._given:
            self.options.view_as(views.SetupOptions).sdk_location = "container"
        self._flink: FlinkCluster | None = None
        self._job_name = ""
        self._has_own_disks = False
        if isinstance(self._runner, DataflowRunner):
            beam_options.refuse_unknown(unknown)
            self._check_dataflow()
        elif isinstance(self._runner, PortableRunner):
            self._check_portable(unknown)
        else:
            beam_options.refuse_unknown(unknown)
        try:
            beam.Pipeline(self._runner, deepcopy(self.options))
        except ValueError as error:
            raise UsageError(redact(" ".join(str(error).split()))) from None

    def check_output(self, output: str) -> None:
        if self._has_own_disks and storage.is_local(output):
            raise UsageError(
                f"Workers in containers can't reach the local folder {output}. Write to s3:// or gs://."
            )

    def submit(self, build: Callable[[beam.Pipeline], None]) -> PipelineResult:
        options = deepcopy(self.options)  # Runners write into them.
        cloud = options.view_as(views.GoogleCloudOptions)
        # A command may run several jobs, and a name must find just one.
        self._job_name = cloud.job_name = f"{cloud.job_name or 'tersely'}-{uuid.uuid4().hex[:8]}"
        pipeline = beam.Pipeline(self._runner, options)
        build(pipeline)
        return pipeline.run()

    def cancel(self, result: PipelineResult) -> None:
        if self._flink:
            self._flink.cancel(self._job_name)
        with suppress(Exception):  # It has ended, or can't be reached. Either way, its parts do no harm.
            result.cancel()

    def _check_dataflow(self) -> None:
        if not has_gcp_extra():
            raise UsageError("Dataflow needs Tersely's gcp extra. In its folder: pip install '.[gcp]'")
        cloud = self.options.view_as(views.GoogleCloudOptions)
        if missing := [name for name in ("project", "region", "temp_location") if not getattr(cloud, name)]:
            raise UsageError(f"Dataflow needs {', '.join(f'--{name}' for name in missing)}.")
        # Given a bad one, Beam would create a bucket of its own.
        if not re.match(r"gs://[a-z0-9][-_a-z0-9.]+[a-z0-9]/.", cloud.temp_location):
            raise UsageError(f"--temp_location is {cloud.temp_location!r}. Give gs://BUCKET/FOLDER.")
        image = self.options.view_as(views.WorkerOptions).sdk_container_image
        self._check_image(bool(image), "--sdk_container_image")
        check_location(cloud.temp_location)
        if (
            "number_of_worker_harness_threads" not in self._given
        ):  # Each thread's child would load the models.
            self.options.view_as(views.DebugOptions).number_of_worker_harness_threads = 1

    def _check_image(self, is_named: bool, remedy: str) -> None:
        self._has_own_disks = True
        if not is_named and not self._given & _INSTALLS_PACKAGES:
            raise UsageError(
                f"The workers would run Beam's own image, which has no Tersely. Name another with {remedy}."
            )

    def _check_portable(self, unknown: set[str]) -> None:
        portable = self.options.view_as(views.PortableOptions)
        if not self._given & _INSTALLS_PACKAGES:  # Beam would run `pip freeze` for each job.
            self.options.view_as(views.DebugOptions).add_experiment("disable_logging_submission_environment")
        if not portable.environment_type:
            self._runner.default_environment(self.options)  # may choose LOOPBACK
        is_set = bool(portable.environment_config or portable.environment_options)
        kind = (portable.environment_type or "DOCKER").upper()
        if kind == "DOCKER":
            remedy = "--environment_config. If the cluster has Tersely, use --environment_type=PROCESS"
            self._check_image(is_set or "sdk_container_image" in self._given, remedy)
        elif kind == "PROCESS" and not is_set:
            portable.environment_config = json.dumps({"command": WORKER_COMMAND})
        master = self.options.view_as(views.FlinkRunnerOptions).flink_master
        if master not in MAGIC_HOST_NAMES:
            self._flink = FlinkCluster(master)
            self._flink.fit(self.options, self._given)
        logging.getLogger().addFilter(_is_not_the_jobs_error)
        service = self._connect(portable.job_endpoint)
        # An uber jar has no job server to ask, and passes every option on.
        if unknown and "flink_submit_uber_jar" not in self._given:
            request = beam_job_api_pb2.DescribePipelineOptionsRequest()
            described = service.DescribePipelineOptions(request, timeout=portable.job_server_timeout)
            beam_options.refuse_unknown(unknown - {option.name for option in described.options})

    def _connect(self, endpoint: str | None) -> Any:
        if endpoint == "embed":
            return job_server.EmbeddedJobServer().start()
        if endpoint:
            try:
                return job_server.ExternalJobServer(endpoint, _CONNECT_SECONDS).start()
            except grpc.FutureTimeoutError:
                raise UsageError(
                    f"No Beam job server answers at {endpoint}. Start it, or check --job_endpoint."
                ) from None
        java = self.options.view_as(views.JobServerOptions).job_server_java_launcher
        needs_java = isinstance(self._runner, FlinkRunner) and "flink_submit_uber_jar" not in self._given
        if needs_java and not shutil.which(java):
            raise UsageError(f"Beam's job server for Flink needs Java, and there is no {java!r} on the path.")
        on_interrupt = signal.getsignal(signal.SIGINT)
        try:
            server = self._runner.default_job_server(self.options)
            service = server.start()
        except Exception as error:
            raise UsageError(redact(f"Beam's job server didn't start: {error}")) from error
        # Beam's handler would stop the server before the job could be cancelled. It still stops at exit.
        signal.signal(signal.SIGINT, on_interrupt)
        # Beam would start another for each pipeline, and keep them all.
        self._runner.default_job_server = lambda options: _Started(service)
        return service


@cache
def connect(name: str, beam_args: tuple[str, ...]) -> RemoteRunner:
    """The steps of a build share one, and so one job server."""
    return RemoteRunner(name, beam_args)


def _is_not_the_jobs_error(record: logging.LogRecord) -> bool:
    """Beam logs a job's failure on the root logger, in Java's words, and then raises it too."""
    return record.module != "portable_runner" or record.levelno < logging.ERROR


class _Started(job_server.JobServer):
    def __init__(self, service: object) -> None:
        self._service = service

    def start(self) -> object:
        return self._service
