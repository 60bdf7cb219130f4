"""`tersely-worker`: what a portable runner starts under `--environment_type=PROCESS`.

It stands in for the boot program of Beam's image, which isn't in Beam's wheel and would install packages.
"""

import argparse
import os
import threading
import time

from tersely.pipelines import worker


def main() -> None:
    parser = argparse.ArgumentParser(description="A Beam worker. Flink starts it; people have no need to.")
    parser.add_argument("--id", required=True)
    parser.add_argument("--provision_endpoint", required=True)
    arguments, _ = parser.parse_known_args()
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    for name in worker._THREAD_VARIABLES:
        os.environ.setdefault(name, "1")
    if megabytes := os.environ.get("TERSELY_WORKER_MEGABYTES"):
        _limit_memory(int(megabytes) << 20)

    import grpc
    from apache_beam.portability.api import beam_provision_api_pb2, beam_provision_api_pb2_grpc
    from apache_beam.runners.worker.sdk_worker_main import create_harness
    from google.protobuf import json_format, text_format

    os.environ["no_grpc_proxy"] = arguments.provision_endpoint.rpartition(":")[0]  # noqa: SIM112
    with grpc.insecure_channel(arguments.provision_endpoint) as channel:
        service = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel)
        request = beam_provision_api_pb2.GetProvisionInfoRequest()
        info = service.GetProvisionInfo(request, metadata=[("worker_id", arguments.id)]).info
    environment = {
        "WORKER_ID": arguments.id,
        "PIPELINE_OPTIONS": json_format.MessageToJson(info.pipeline_options),
        "CONTROL_API_SERVICE_DESCRIPTOR": text_format.MessageToString(info.control_endpoint),
        "LOGGING_API_SERVICE_DESCRIPTOR": text_format.MessageToString(info.logging_endpoint),
        "RUNNER_CAPABILITIES": " ".join(info.runner_capabilities),
    }
    _, harness, _ = create_harness(environment)
    harness.run()
    os._exit(0)  # Beam's threads would keep the process, and its models, for ever.


def _limit_memory(most_bytes: int) -> None:
    """The child that processes documents inherits it, and so fails alone, before its container is killed."""
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))


def _exit_with_parent(parent: int) -> None:
    """A worker of a dead task manager would go on with its part, beside the one that retries it."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    main()
