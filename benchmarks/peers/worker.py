"""One system's process: `python -m benchmarks.peers.worker SYSTEM JOB REQUEST REPLY`, both files JSON."""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.peers.systems.system import System


def _load(name: str) -> System:
    return import_module(f"benchmarks.peers.systems.{name}").load()


def _refuse_network(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise RuntimeError(f"A system reached for the network: {event}{arguments}. Supply the file locally.")


def make_outputs(name: str, texts: list[tuple[str, float]]) -> list[dict[str, Any]]:
    sys.addaudithook(_refuse_network)
    system = _load(name)
    system.stop_timing()
    return [{"asked": system.trace(text, rate), "fitted": system.fit(text, rate)} for text, rate in texts]


def _seconds(call: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.process_time()
    result = call(*arguments)
    return time.process_time() - start, result


def _peak_bytes() -> int:
    # getrusage would report the parent's peak, if that was higher.
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def take_timings(
    name: str, rate: float, paragraphs: list[str], sample: list[str], more: list[str]
) -> dict[str, Any]:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    system = _load(name)
    first = system.compress(paragraphs[0], rate)
    cold = time.process_time()  # since the interpreter started
    warm = [_seconds(system.compress, text, rate) for text in paragraphs[1:]]
    return {
        "cold": cold,
        "warm": [seconds for seconds, _ in warm],
        "outputs": [first, *(output for _, output in warm)],
        "sample": _seconds(system.compress_many, sample, rate)[0],
        "peak": _peak_bytes(),
        "more": _seconds(system.compress_many, more, rate)[0] if more else None,
    }


def main(name: str, job: str, request: str, reply: str) -> None:
    jobs: dict[str, Callable[..., Any]] = {"outputs": make_outputs, "timings": take_timings}
    Path(reply).write_text(json.dumps(jobs[job](name, **json.loads(Path(request).read_bytes()))))


if __name__ == "__main__":
    main(*sys.argv[1:])
