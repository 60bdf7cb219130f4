"""Each file of deploy/, by its own tool or schema. No container is built or run."""

import json
import os
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
KUBERNETES = ("flink/kubernetes.yaml", "schedules/cronjob.yaml")
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


def run(*command, **variables):
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def read_objects(name):
    return list(yaml.safe_load_all((DEPLOY / name).read_text()))


def test_short_dockerfile_by_dockers_parser(tools, monkeypatch):
    monkeypatch.syspath_prepend(tools / "validators")
    import dockerfile

    stages = []
    for step in dockerfile.parse_string(DOCKERFILE):
        assert step.cmd.lower() in dockerfile.all_cmds()
        if step.cmd == "FROM":
            assert ":" in step.value[0] or step.value[0] in stages
            stages.append(step.value[-1])
        elif step.cmd == "RUN":
            run("sh", "-n", "-c", *step.value)
        elif step.cmd in ("CMD", "ENTRYPOINT"):
            assert step.json
        assert all(flag[7:] in stages[:-1] for flag in step.flags if flag.startswith("--from="))
    assert stages[-3:] == ["worker", "dataflow", "flink"]


def test_short_shell_scripts(tools):
    run(tools / "programs/bin/shellcheck", *DEPLOY.rglob("*.sh"))


def test_short_compose(tools, tmp_path):
    compose = [
        tools / "programs/bin/docker-compose",
        "-f",
        DEPLOY / "flink/compose.yaml",
        "--profile",
        "driver",
    ]
    services = json.loads(run(*compose, "config", "--format", "json", DATA=str(tmp_path)))["services"]
    assert services["taskmanager"]["scale"] == 2
    assert services["taskmanager"]["volumes"] == services["driver"]["volumes"]
    assert [port["host_ip"] for port in services["jobmanager"]["ports"]] == ["127.0.0.1"]
    (tmp_path / "tersely").write_text('#!/bin/sh\nprintf "%s\\n" "$@"')
    (tmp_path / "tersely").chmod(0o755)
    entrypoint = [word.replace("$$", "$") for word in services["driver"]["entrypoint"]]
    words = run(*entrypoint, "build", "a b.toml", PATH=f"{tmp_path}:{os.environ['PATH']}").splitlines()
    (job,) = read_objects("schedules/cronjob.yaml")
    scheduled = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]["args"]
    assert words == ["build", "a b.toml", *scheduled[scheduled.index("--") :]]


def test_short_kubernetes_schemas(tools, monkeypatch):
    monkeypatch.syspath_prepend(tools / "validators")
    import kubernetes_validate

    for one in (one for name in KUBERNETES for one in read_objects(name)):
        kubernetes_validate.validate(one, "1.32", strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(one | {"spec": one["spec"] | {"shedule": "@daily"}}, "1.32", strict=True)


def test_short_schedules_fire_each_night(tools, monkeypatch):
    monkeypatch.syspath_prepend(tools / "validators")
    from croniter import croniter

    for name in ("crontab", "cronjob.yaml", "cloud-scheduler.sh"):
        (schedule,) = re.findall(
            r'(?:^|")((?:[\d*]+ ){4}[\d*]+)', (DEPLOY / "schedules" / name).read_text(), re.M
        )
        times = croniter(schedule, datetime(2030, 1, 1))
        assert [times.get_next(datetime) for _ in range(2)] == [
            datetime(2030, 1, day, 2, 30) for day in (1, 2)
        ]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no cron")
@pytest.mark.parametrize("status", [0, 1])
def test_cron_hears_only_of_a_failed_build(status, tmp_path):
    line = (DEPLOY / "schedules/crontab").read_text().splitlines()[-1]
    assert "%" not in line  # Cron would cut the command there.
    (program := tmp_path / "the program").write_text(
        f'#!/bin/sh\necho "ran $*"; echo note >&2; exit {status}'
    )
    program.chmod(0o755)
    variables = {"TERSELY": str(program), "FOLDER": str(tmp_path)}
    done = subprocess.run(["/bin/sh", "-c", line.split(maxsplit=5)[5]], env=variables, capture_output=True)
    assert (done.returncode, done.stderr) == (status, b"")
    assert b"ran build nightly.toml" in done.stdout if status else done.stdout == b""
    assert (tmp_path / "build.log").read_text() == "note\n"


def test_the_image_has_the_tested_versions_and_files_that_exist():
    beam = re.search(r"apache-beam==(\S+)", (ROOT / "constraints.txt").read_text())[1]
    flink = re.search(r"FLINK := (\S+)", (ROOT / "Makefile").read_text())[1]
    assert f"_sdk:{beam} " in DOCKERFILE and f"flink:{flink}-" in DOCKERFILE
    assert f"beam-runners-flink-{flink.rpartition('.')[0]}<" in (DEPLOY / "flink/pom.xml").read_text()
    copied = [
        name for line in re.findall(r"^COPY (?!--)(.+) \S+$", DOCKERFILE, re.M) for name in line.split()
    ]
    allowed = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    assert "tersely" in copied
    assert all((ROOT / name).exists() and f"!{name.partition('/')[0]}" in allowed for name in copied)


def test_the_service_leads_to_flinks_ports():
    settings = yaml.safe_load((DEPLOY / "flink/config.yaml").read_text())
    objects = read_objects("flink/kubernetes.yaml")
    (service,) = [one for one in objects if one["kind"] == "Service"]
    assert service["metadata"]["name"] == settings["jobmanager.rpc.address"] == settings["rest.address"]
    ports = {port["port"] for port in service["spec"]["ports"]}
    assert ports == {settings["jobmanager.rpc.port"], settings["blob.server.port"], 8081}
    pods = [one["spec"]["template"]["metadata"]["labels"] for one in objects if one["kind"] == "Deployment"]
    assert pods.count(service["spec"]["selector"]) == 1


def test_short_default_method_fits_the_workers_limit_and_calls_no_one(environment, tmp_path):
    """ONNX Runtime reports to its maker unless told not to. `environment` counts what tries to leave."""
    limit = int(environment["TERSELY_WORKER_MEGABYTES"]) << 10
    command = ["sh", "-c", f'ulimit -d {limit} && exec "$0" -m tersely compress --rate 0.5', sys.executable]
    variables = {name: value for name, value in environment.items() if not name.startswith("ORT_")}
    text = "The old bridge over the river will close on Monday."
    done = subprocess.run(command, input=text, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 0 and "bridge" in done.stdout, done.stderr
