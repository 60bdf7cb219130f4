"""Worker processes for Beam's Python engine, `FnApiRunner`.

Beam's own subprocess workers start through a shell, get no pipeline options, listen on every interface,
and hang the run when one dies. These are plugged into the same engine as another kind of environment.
"""

import json
import multiprocessing
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import grpc
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner, worker_handlers
from apache_beam.transforms import environments

from tersely.errors import TerselyError
from tersely.pipelines.worker import serve
from tersely.transforms.credentials import redact

_URN = "tersely:env:local_process:v1"
_LOOPBACK = "127.0.0.1"
_EXIT_SECONDS = 10
_CONTINUE = "The same command continues from the finished parts."

# Beam builds a handler from an environment's bytes alone, so those name the pool that it belongs to.
_pools: dict[bytes, "LocalWorkers"] = {}


class LocalWorkers:
    def __init__(self, options: PipelineOptions) -> None:
        self._key = uuid.uuid4().hex.encode()
        self._options = json.dumps({"options": options.get_all_options(drop_default=True)}, default=str)
        self._workers: list[tuple[BaseProcess, Connection]] = []
        self._lock = threading.Lock()
        self._closed = False
        self._exit = ExitStack()
        self.runner = FnApiRunner(default_environment=_Environment(self._key))

    def __enter__(self) -> "LocalWorkers":
        _pools[self._key] = self
        # The address of Beam's servers is a constant in its source, with no option to change it.
        self._exit.enter_context(
            patch.object(worker_handlers, "grpc", SimpleNamespace(server=_LoopbackServer))
        )
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            for process, _errors in self._workers:
                process.kill()
            for process, errors in self._workers:
                process.join()
                errors.close()
        self._exit.close()
        del _pools[self._key]

    def start(self, control_address: str, worker_id: str) -> BaseProcess:
        context = multiprocessing.get_context("spawn")
        errors, sender = context.Pipe(duplex=False)
        process = context.Process(target=serve, args=(control_address, worker_id, self._options, sender))
        with self._lock, sender:
            if self._closed:
                raise TerselyError("The run was stopped.")
            process.start()
            self._workers.append((process, errors))
        return process

    def check(self) -> None:
        """Raise if a worker has failed or died. Beam would first let the others finish their whole share."""
        with self._lock:
            for process, errors in self._workers:
                status = process.exitcode
                if message := _receive(errors):
                    raise TerselyError(f"A worker failed: {redact(message)}\n{_CONTINUE}")
                if status:
                    cause = f"signal {-status}" if status < 0 else f"exit status {status}"
                    raise TerselyError(
                        f"A worker died ({cause}). If memory ran out, use fewer --workers. {_CONTINUE}"
                    )


def _receive(errors: Connection) -> str | None:
    try:
        return errors.recv() if errors.poll() else None
    except (EOFError, OSError):  # The worker has gone without a word.
        return None


class _QuietStreams(grpc.ServerInterceptor):
    """A stream from a dead worker just ends. Each of Beam's reading threads would print a traceback."""

    def intercept_service(self, continuation: Callable, handler_call_details: Any) -> Any:
        handler = continuation(handler_call_details)
        if handler is None or handler.stream_stream is None:
            return handler
        return grpc.stream_stream_rpc_method_handler(
            lambda requests, context: handler.stream_stream(_until_broken(requests), context),
            handler.request_deserializer,
            handler.response_serializer,
        )


def _until_broken(requests: Iterator) -> Iterator:
    with suppress(grpc.RpcError):
        yield from requests


class _LoopbackServer:
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._server = grpc.server(*args, interceptors=[_QuietStreams()], **kwargs)

    def add_insecure_port(self, _every_interface: str) -> int:
        return self._server.add_insecure_port(f"{_LOOPBACK}:0")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._server, name)


@environments.Environment.register_urn(_URN, bytes)
class _Environment(environments.Environment):
    def __init__(self, key: bytes) -> None:
        super().__init__(capabilities=environments.python_sdk_capabilities())
        self._key = key

    def to_runner_api_parameter(self, context: object) -> tuple[str, bytes]:
        return _URN, self._key

    @staticmethod
    def from_runner_api_parameter(key: bytes, *_: object) -> "_Environment":
        return _Environment(key)


@worker_handlers.WorkerHandler.register_environment(_URN, bytes)
class _Handler(worker_handlers.GrpcWorkerHandler):
    def __init__(self, key: bytes, state: Any, provision_info: Any, grpc_server: Any) -> None:
        super().__init__(state, provision_info, grpc_server)
        self._pool = _pools[key]

    def host_from_worker(self) -> str:
        return _LOOPBACK

    def start_worker(self) -> None:
        self._process = self._pool.start(self.control_address, self.worker_id)

    def stop_worker(self) -> None:
        multiprocessing.connection.wait([self._process.sentinel], _EXIT_SECONDS)
