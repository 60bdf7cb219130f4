"""Real servers on loopback, which a test may kill and start again."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import requests
import yaml

ROOT = Path(__file__).parents[2]
PATIENCE = 600  # seconds; only a hang takes this long
KEY, SECRET = "AKIAKEYFORTHESETESTS", "secret/that+must-reach-no-log"
READER = "AKIAKEYTHATONLYREADS"
LIGHT_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "hung"
        time.sleep(0.2)
    return found


def kill(process):
    """With its descendants, as when a machine is lost."""
    if process.poll() is None:
        for one in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                one.kill()
    process.wait()


class Store:
    """SeaweedFS, with an S3 gateway."""

    secrets = (KEY, SECRET)
    reader = READER

    def __init__(self, tools, folder, environment):
        self._tools, self._folder, self._environment = tools, folder, environment
        # Its parts talk through sockets in /tmp, named by port, which two namespaces would share.
        first = 20_000 + os.getpid() % 600 * 4
        self._ports = {name: first + n for n, name in enumerate(("master", "volume", "filer", "s3"))}
        self.address = f"http://127.0.0.1:{self._ports['s3']}"
        self.option = f"--s3_endpoint_url={self.address}"
        rights = {KEY: ["Admin", "Read", "List", "Write"], READER: ["Read", "List"]}
        users = [
            {"name": f"user{len(actions)}", "credentials": [{"accessKey": key, "secretKey": SECRET}]}
            | {"actions": actions}
            for key, actions in rights.items()
        ]
        (folder / "users.json").write_text(json.dumps({"identities": users}))
        sys.path.append(str(tools / "aws"))
        import boto3
        from botocore.config import Config

        once = Config(retries={"total_max_attempts": 1})
        session = boto3.Session(KEY, SECRET, region_name="us-east-1")
        self.client = session.client("s3", endpoint_url=self.address, config=once)
        self.bucket = "tests"

    def start(self):
        options = (
            "-dir=. -ip=127.0.0.1 -s3 -s3.config=users.json -s3.port.iceberg=0 -master.telemetry=false "
            "-master.electionTimeout=1s -master.volumeSizeLimitMB=64 -volume.max=100 "
            + " ".join(f"-{name}.port={port}" for name, port in self._ports.items())
        )
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [self._tools / "programs/bin/weed", "server", *options.split()],
                cwd=self._folder,
                env=self._environment,
                stdout=log,
                stderr=log,
            )
        wait_for(self._is_ready)

    def _is_ready(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        with suppress(Exception):
            self.client.create_bucket(Bucket=self.bucket)
        with suppress(Exception):
            return self.client.put_object(Bucket=self.bucket, Key="ready", Body=b"x" * 5000)

    def stop(self):
        kill(self._process)
        for port in self._ports.values():
            for name in (f"seaweedfs-*-{port}.sock", f"seaweedfs-*-{port + 10_000}.sock"):
                for path in Path("/tmp").glob(name):
                    path.unlink()

    def new_folder(self):
        return f"s3://{self.bucket}/{uuid.uuid4().hex[:8]}"

    def put(self, address, source):
        """A local file or folder."""
        for file in [source] if source.is_file() else filter(Path.is_file, source.rglob("*")):
            key = (Path(self._key(address)) / file.relative_to(source)).as_posix()
            self.client.put_object(Bucket=self.bucket, Key=key, Body=file.read_bytes())
        return address

    def names(self, address):
        prefix = f"{self._key(address)}/"
        found = self.client.list_objects_v2(Bucket=self.bucket, Prefix=prefix).get("Contents", [])
        return [one["Key"].removeprefix(prefix) for one in found if not one["Key"].endswith("/")]

    def get(self, address, target):
        for name in self.names(address):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            found = self.client.get_object(Bucket=self.bucket, Key=f"{self._key(address)}/{name}")
            (target / name).write_bytes(found["Body"].read())
        return target

    def _key(self, address):
        return address.removeprefix(f"s3://{self.bucket}/")


class Flink:
    """A job manager and two task managers, from Flink's own scripts and deploy/flink/config.yaml."""

    address = "http://127.0.0.1:8081"

    def __init__(self, tools, folder, environment, new_home):
        self._scripts, self.folder = tools / "flink/pyflink/bin", folder
        self._environment, self._new_home = environment, new_home
        self._processes = {}
        self.options = [
            "--runner=FlinkRunner",
            f"--flink_master={self.address}",
            f"--flink_job_server_jar={tools / 'job-server/job-server.jar'}",
            "--environment_type=PROCESS",
            *(f"--job_server_jvm_properties={option}" for option in LIGHT_JVM),
        ]

    def start(self, name):
        settings = yaml.safe_load((ROOT / "deploy/flink/config.yaml").read_text())
        hosts = ("jobmanager.rpc.address", "jobmanager.bind-host", "rest.address", "rest.bind-address")
        settings |= dict.fromkeys((*hosts, "taskmanager.host", "taskmanager.bind-host"), "127.0.0.1") | {
            "taskmanager.rpc.port": 0,
            "taskmanager.numberOfTaskSlots": 1,
            "taskmanager.resource-id": name,
            "restart-strategy.fixed-delay.delay": "2 s",
            "heartbeat.interval": "2 s",
            "slot.request.timeout": "30 s",
            "io.tmp.dirs": str(self.folder),
            "env.pid.dir": str(self.folder),
            "env.log.dir": str(self.folder),
        }
        settings["env.java.opts.all"] += " " + " ".join(LIGHT_JVM)
        (own := self.folder / name).mkdir(exist_ok=True)
        (own / "config.yaml").write_text(yaml.safe_dump(settings, width=10_000))
        for file in (self._scripts.parent / "conf").glob("log4j*"):
            (own / file.name).write_bytes(file.read_bytes())
        script = "jobmanager.sh" if name == "jobmanager" else "taskmanager.sh"
        with (own / "output").open("a") as log:
            self._processes[name] = subprocess.Popen(
                ["bash", self._scripts / script, "start-foreground"],
                cwd=own,
                env=self._environment | {"FLINK_CONF_DIR": str(own), "TERSELY_HOME": self._new_home()},
                stdout=log,
                stderr=log,
            )

    def wait_until_ready(self):
        def is_ready():
            for name, process in self._processes.items():
                assert process.poll() is None, (self.folder / name / "output").read_text()
            with suppress(requests.RequestException, KeyError):
                names = {one["id"] for one in self.get("taskmanagers")["taskmanagers"]}
                return names == self._processes.keys() - {"jobmanager"}

        wait_for(is_ready)

    def kill(self, name):
        """The JVM alone. Returns the processes that it had started."""
        process = self._processes.pop(name)
        orphans = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        process.wait()
        return orphans

    def stop(self):
        for process in self._processes.values():
            kill(process)

    def get(self, path):
        return requests.get(f"{self.address}/{path}", timeout=60).json()

    def jobs(self):
        return sorted(self.get("jobs/overview")["jobs"], key=lambda job: job["start-time"])

    def parts_by_manager(self, job):
        """From Flink's own account of the step that processes parts."""
        vertices = self.get(f"jobs/{job['jid']}")["vertices"]
        (vertex,) = [one for one in vertices if "MapPartition" in one["name"]][-1:]
        subtasks = self.get(f"jobs/{job['jid']}/vertices/{vertex['id']}")["subtasks"]
        return {one["taskmanager-id"]: one["metrics"]["read-records"] for one in subtasks}

    def logs(self):
        return "".join(path.read_text(errors="replace") for path in self.folder.glob("*/output"))
