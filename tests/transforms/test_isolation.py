"""Real child processes, which really crash."""

import ctypes
import os
import re
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import cloudpickle
import psutil
import pyarrow as pa
import pytest

from tersely.errors import ModelError, TerselyError, UsageError
from tersely.transforms.isolation import Isolated
from tersely.transforms.rows import Output, Rejection, Rows

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="These crashes are those of POSIX")
cloudpickle.register_pickle_by_value(sys.modules[__name__])


class Obey:
    """Each text says what to do. Calls are logged in a file."""

    def __init__(self, log):
        self.log = log

    def __call__(self, rows):
        texts = rows.values("text")
        with self.log.open("a") as log:
            print(",".join(text[:20] for text in texts), file=log)
        for text in texts:
            self.obey(*text.split())
        rejections = [Rejection(at, text, "Refused.") for at, text in enumerate(texts) if text == "refuse"]
        kept = rows.take([at for at, text in enumerate(texts) if text != "refuse"])
        return Output({"documents": pa.table({"id": kept.ids})}, {"kept": len(kept)}, rejections)

    def obey(self, verb, number="0", *_):
        print("A library may print.")
        calls = len(self.log.read_text().splitlines())
        match verb:
            case "segfault":
                ctypes.string_at(0)
            case "exit":
                os._exit(3)
            case "oom":
                os.kill(os.getpid(), signal.SIGKILL)
            case "unlucky" if calls <= int(number):
                os.kill(os.getpid(), signal.SIGKILL)
            case "terminated":
                os.kill(os.getpid(), signal.SIGTERM)
            case "allocate":
                bytearray(1 << 60)
            case "backtrack":  # It holds the interpreter lock.
                re.fullmatch("(a+)+b", "a" * 80)
            case "sleep":
                time.sleep(float(number))
            case "bug":
                raise IndexError("oops")
            case "model":
                raise ModelError("The model is damaged.")
            case "disk":
                raise OSError("No space left on device")


def rows_of(*texts):
    return Rows(pa.table({"id": range(len(texts)), "field/text": texts}))


def reasons(output):
    return {one.position: one.reason for one in output.rejections}


@pytest.fixture
def log(tmp_path):
    return Path(tmp_path, "log")


@pytest.mark.parametrize(
    ("text", "reason", "count"),
    [
        ("segfault", "It crashed its process (SIGSEGV).", "rows_crashed"),
        ("exit", "It crashed its process (exit status 3).", "rows_crashed"),
        ("oom", "Its process was killed (SIGKILL), as happens when memory runs out.", "rows_crashed"),
        ("allocate", "It ran out of memory.", "rows_crashed"),
        (
            "backtrack",
            "It passed the time limit of 1 s. Raise --time-limit, or split it.",
            "rows_timed_out",
        ),
        ("bug", "Processing it failed: IndexError('oops')", None),
    ],
)
def test_a_bad_document_is_rejected_alone(log, text, reason, count):
    limit = 1 if text == "backtrack" else 600
    output = Isolated(Obey(log), limit)(rows_of("fine", text, "refuse", "fine"))
    assert output.tables["documents"]["id"].to_pylist() == [0, 3]
    assert output.rejections == [Rejection(1, text, reason), Rejection(2, "refuse", "Refused.")]
    assert output.counts == {"kept": 2} | ({count: 1} if count else {})


def test_a_document_whose_process_is_killed_twice_is_still_processed(log):
    output = Isolated(Obey(log))(rows_of("unlucky 2", "fine"))
    assert (output.counts, output.rejections) == ({"kept": 2}, [])
    assert log.read_text().splitlines() == ["unlucky 2,fine", "unlucky 2", "unlucky 2", "fine"]


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("model", ModelError, "The model is damaged"),
        ("disk", TerselyError, "No space left"),
        ("terminated", TerselyError, r"stopped from outside \(SIGTERM\)"),
    ],
)
def test_what_no_document_causes_fails_the_part(log, text, error, message):
    with pytest.raises(error, match=message):
        Isolated(Obey(log))(rows_of("fine", text))


def test_a_job_that_crashes_on_its_sample_blames_no_document(log):
    class Broken(Obey):
        def warm_up(self):
            ctypes.string_at(0)

    with pytest.raises(TerselyError, match=r"No document is to blame.*SIGSEGV"):
        Isolated(Broken(log))(rows_of("fine"))


def test_the_limit_is_for_a_document_and_for_each_megabyte_of_it_and_not_for_loading(log):
    class SlowToLoad(Obey):
        def warm_up(self):
            time.sleep(1.1)

    isolated = Isolated(SlowToLoad(log), 1)
    assert isolated(rows_of("sleep 1.1 " + "x" * 9_000_000)).counts == {"kept": 1}
    assert isolated(rows_of(*["sleep 0.3"] * 4)).counts == {"kept": 4}
    log.unlink()
    isolated(rows_of("a", "b"))
    assert log.read_text() == "a\nb\n", "no more time is spent on whole parts"


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, the time limit ends it")
def test_a_child_that_holds_the_interpreter_lock_ends_with_its_worker():
    stuck = "import os, re; print(os.getpid(), flush=True); re.fullmatch('(a+)+b', 'a' * 80)"
    code = "import pickle; from tersely.transforms.child import Child\n"
    code += f"Child().call(pickle.dumps(exec), '__call__', {stuck!r}, 600)"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as worker:
        child = psutil.Process(int(worker.stderr.readline()))
        try:
            time.sleep(0.2)
            worker.kill()
            assert select.select([worker.stderr], [], [], 60)[0], "the child still holds the pipe"
            assert worker.stderr.read() == b""
        finally:
            with suppress(psutil.NoSuchProcess):
                child.kill()


def test_rows_that_make_one_document_are_rejected_together(log):
    class InPairs(Obey):
        def documents(self, rows):
            return [[0, 2], [1, 3]]

    output = Isolated(InPairs(log))(rows_of("fine", "fine", "refuse", "bug"))
    assert output.tables["documents"]["id"].to_pylist() == [0]
    assert reasons(output).keys() == {1, 2, 3}


@pytest.mark.parametrize("seconds", [0, -1, float("nan")])
def test_the_limit_must_be_positive(log, seconds):
    with pytest.raises(UsageError, match="above 0"):
        Isolated(Obey(log), seconds)
