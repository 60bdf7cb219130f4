"""The flex template's job, and the job that its command starts, as far as they go with no network."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

DEPLOY = Path(__file__).parents[2] / "deploy"
SCHEDULED = json.loads((DEPLOY / "schedules/cloud-scheduler.json").read_text())["launchParameter"][
    "parameters"
]


@pytest.fixture(scope="module")
def built(tools, environment, tmp_path_factory):
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("dataflow_graph.py")],
        cwd=tmp_path_factory.mktemp("dataflow"),
        env=environment | {"PYTHONPATH": str(tools / "gcp")},
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_short_graphs_are_built_with_no_socket(built):
    assert built["attempts"] == []
    template, compress = built["jobs"]
    assert "Drive" in template["steps"] and template["options"]["max_num_workers"] == 1
    assert any(step.startswith("Compressing/") for step in compress["steps"])
    assert template["images"] == compress["images"] == [SCHEDULED["sdk_container_image"]]
    assert re.fullmatch("tersely-[0-9a-f]{8}", compress["name"])
    for name in ("project", "region", "service_account_email", "use_public_ips"):
        assert compress["options"][name] == template["options"][name]
    assert compress["options"]["max_num_workers"] == 50 and "template_location" not in compress["options"]


def test_short_job_that_did_no_work_publishes_nothing(built):
    status, message = built["outcomes"]["compress"]
    assert status == 1 and "1 of 1 parts are not in gs://my-bucket/out" in message


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("local output", "can't reach the local folder"),
        ("bad temp", "Give gs://BUCKET/FOLDER"),
        ("no image", "has no Tersely"),
        ("no credentials", "no credentials for Google Cloud"),
        ("no project", "needs --project, --region, --temp_location"),
    ],
)
def test_short_refusals(case, message, built):
    status, said = built["outcomes"][case]
    assert status == 2 and message in said, said


def test_short_schedule_fits_the_template(built):
    assert SCHEDULED.keys() == built["parameters"].keys()
    for name, patterns in built["parameters"].items():
        assert all(re.fullmatch(pattern, SCHEDULED[name]) for pattern in patterns)


def test_a_failed_command_fails_the_templates_job():
    drive = runpy.run_path(str(DEPLOY / "dataflow/launcher.py"))["drive"]
    drive(["--version"])
    with pytest.raises(RuntimeError, match=r"status 2:\n.*rate"):
        drive(["compress", "--rate", "7"])
