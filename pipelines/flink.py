"""Ask a Flink cluster what it has, before a job goes to it."""

from contextlib import suppress
from typing import Any

import requests
from apache_beam.options.pipeline_options import FlinkRunnerOptions, PipelineOptions, PortableOptions
from apache_beam.runners.portability.flink_runner import FlinkRunner

from tersely.errors import UsageError

_SECONDS = 20


class FlinkCluster:
    def __init__(self, master: str) -> None:
        self._address = FlinkRunner.add_http_scheme(master).rstrip("/")

    def fit(self, options: PipelineOptions, given: set[str]) -> None:
        """Refuse what the cluster can't run. Options that weren't `given` are set to use all of it."""
        try:
            overview = self._get("overview")
            version = ".".join(overview["flink-version"].split(".")[:2])
            slots, managers = overview["slots-total"], overview["taskmanagers"]
            settings = {setting["key"]: setting["value"] for setting in self._get("jobmanager/config")}
        except (requests.RequestException, KeyError, TypeError) as error:
            raise UsageError(
                f"No Flink job manager answers at {self._address} ({type(error).__name__}). "
                "Start it, or give its REST address, usually port 8081, as --flink_master."
            ) from None
        flink = options.view_as(FlinkRunnerOptions)
        if version not in flink.PUBLISHED_FLINK_VERSIONS:
            raise UsageError(
                f"{self._address} runs Flink {version}, and this Beam runs on "
                f"{', '.join(flink.PUBLISHED_FLINK_VERSIONS)}. Use a cluster of one of those."
            )
        if "flink_version" in given and flink.flink_version != version:
            raise UsageError(
                f"--flink_version is {flink.flink_version}, but {self._address} runs {version}. Leave it out."
            )
        flink.flink_version = version
        if settings.get("execution.target", "").startswith(("kubernetes", "yarn")):
            return  # Such a cluster starts task managers as a job needs them.
        if not slots:
            raise UsageError(f"{self._address} has no task manager. Start one.")
        if flink.parallelism > slots:
            raise UsageError(
                f"--parallelism is {flink.parallelism}, but {self._address} has {slots} slots, so the job "
                "would wait and then fail. Lower it, or add task managers."
            )
        if "parallelism" not in given:
            flink.parallelism = slots
        if "sdk_worker_parallelism" not in given:
            options.view_as(PortableOptions).sdk_worker_parallelism = -(-slots // managers)

    def cancel(self, job_name: str) -> None:
        """Beam's job server only stops waiting for a batch job, which goes on."""
        with suppress(requests.RequestException):
            for job in self._get("jobs/overview")["jobs"]:
                if job["name"] == job_name and job["end-time"] < 0:
                    requests.patch(f"{self._address}/jobs/{job['jid']}?mode=cancel", timeout=_SECONDS)

    def _get(self, path: str) -> Any:
        response = requests.get(f"{self._address}/{path}", timeout=_SECONDS)
        response.raise_for_status()
        return response.json()
