"""What is refused before a job starts. tests/cluster has the same with real servers."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from apache_beam.options.pipeline_options import PipelineOptions

from tersely.errors import UsageError
from tersely.pipelines import beam_options, buckets, remote_runner
from tersely.pipelines.flink import FlinkCluster
from tersely.pipelines.runner import Runner, _describe

SECRET = "wJalr/XUtnFEMI+K7MDENG"
PORTABLE = "--runner=PortableRunner --job_endpoint=embed"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--flink_master=127.0.0.1:8081", "Add --runner=FlinkRunner"),
        ("--runner=PortableRunner --environment_type=PROCESS", "must specify a --job_endpoint"),
        (PORTABLE, "has no Tersely"),
        (f"{PORTABLE} --streaming", "--streaming doesn't fit"),
        (f"{PORTABLE} --environment_type=PROCESS --rate=0.5", "no option --rate"),
        (f"{PORTABLE} --environment_type=EXTERNAL", "environment"),
        ("--runner=FlinkRunner --job_server_java_launcher=no-java", "needs Java"),
        (
            "--runner=FlinkRunner --flink_master=127.0.0.1:1 --environment_type=PROCESS",
            "No Flink job manager",
        ),
        (
            "--runner=PortableRunner --job_endpoint=127.0.0.1:1 --environment_type=PROCESS",
            "No Beam job server",
        ),
    ],
)
def test_a_runner_that_does_not_fit_is_refused(arguments, message, monkeypatch):
    monkeypatch.setattr(remote_runner, "_CONNECT_SECONDS", 0.1)
    with pytest.raises(UsageError, match=message):
        Runner(1, arguments.split())


def test_workers_in_containers_cannot_write_to_a_local_folder():
    with pytest.raises(UsageError, match="can't reach the local folder out"):
        Runner(1, [*PORTABLE.split(), "--environment_config=an-image"]).check("out")
    Runner(1, [*PORTABLE.split(), "--environment_type=PROCESS"]).check("out")


@pytest.mark.parametrize(
    "arguments",
    [
        f"{PORTABLE} --s3_secret_access_key={SECRET}",
        f"{PORTABLE} --aws_session_token {SECRET}",
        f"{PORTABLE} --environment_option=process_variables=AWS_SECRET_ACCESS_KEY={SECRET}",
        f"--s3_endpoint_url=http://user:{SECRET}@127.0.0.1:1",
        f"s3_secret_access_key={SECRET}",
    ],
)
def test_a_credential_that_would_reach_a_log_is_refused_and_not_quoted(arguments, capsys, caplog):
    with pytest.raises(UsageError) as refusal:
        Runner(1, arguments.split())
    assert SECRET not in f"{refusal.value} {capsys.readouterr()} {caplog.text}"


@pytest.mark.parametrize("option", ["--flink_master=", "--job_endpoint "])
def test_a_password_before_a_server_with_no_scheme_is_refused(option):
    with pytest.raises(UsageError, match="has a credential") as refusal:
        beam_options.parse(f"{option}me:{SECRET}@server:8081".split())
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (f"s3://key:{SECRET}@bucket/in", r"s3://\*\*\*@bucket/in has a credential"),
        (f"https://host/in.csv?X-Amz-Signature={SECRET}&x=1", "has a credential"),
        ("s3a://bucket/in", "Write s3://"),
        ("GS://bucket/in", "Write gs://"),
        ("s3:/bucket/in", "Write s3://"),
    ],
)
def test_a_wrong_address_is_refused(path, message):
    with pytest.raises(UsageError, match=message) as refusal:
        buckets.check_location(path)
    assert SECRET not in str(refusal.value)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("tersely.pipelines.buckets.find_spec", lambda name: None)
    monkeypatch.setattr("tersely.transforms.remote_calls.find_spec", lambda name: None)
    for path, extra in (("s3://bucket/in", "aws"), ("gs://bucket/in", "gcp")):
        with pytest.raises(UsageError, match=f"{extra} extra"):
            buckets.check_location(path)
    with pytest.raises(UsageError, match="gcp extra"):
        Runner(1, ["--runner=DataflowRunner"])


@pytest.fixture
def fit():
    """Fits options to a job manager that gives these answers."""
    answers = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(answers[self.path]).encode())

    def fit(version="1.20.5", slots=8, managers=2, target="", **given):
        answers["/overview"] = {"flink-version": version, "slots-total": slots, "taskmanagers": managers}
        answers["/jobmanager/config"] = [{"key": "execution.target", "value": target}]
        options = PipelineOptions([], **given)
        FlinkCluster(f"127.0.0.1:{server.server_port}").fit(options, set(given))
        return options.get_all_options(drop_default=True)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield fit
        server.shutdown()


def test_a_job_uses_every_slot_unless_told_otherwise(fit):
    assert fit() == {"flink_version": "1.20", "parallelism": 8, "sdk_worker_parallelism": 4}
    assert fit(parallelism=3)["parallelism"] == 3
    assert fit(slots=0, managers=0, target="kubernetes-session", parallelism=50)["parallelism"] == 50


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        ({"version": "1.12.0"}, "runs Flink 1.12"),
        ({"slots": 0}, "no task manager"),
        ({"parallelism": 9}, "8 slots"),
    ],
)
def test_a_flink_cluster_that_does_not_fit_is_refused(cluster, message, fit):
    with pytest.raises(UsageError, match=message):
        fit(**cluster)


def test_a_workers_error_is_found_in_javas():
    wrapped = RuntimeError(
        "Pipeline a failed in state FAILED: java.lang.RuntimeException: Error received from SDK harness: "
        'Traceback (most recent call last):\n  File "a.py", line 1\n'
        "tersely.errors.ModelError: There is no model. [while running 'Compressing/Map']\n\n\tat org.apache.A"
    )
    assert _describe(wrapped) == "There is no model."
