"""A job on two real workers, for tests that stop it: `python stalling_job.py FOLDER`.

While FOLDER/gate exists, a worker that meets the text "stall" waits. If the gate says "fail", it raises.
"""

import os
import signal
import sys
import time
from pathlib import Path


def main(folder):
    import pyarrow as pa

    from tersely.pipelines.collection import Field, ReadOptions, open_collection
    from tersely.pipelines.job import Job, run_job
    from tersely.pipelines.progress import Progress
    from tersely.pipelines.result_folder import ResultFolder
    from tersely.pipelines.runner import Runner
    from tersely.transforms.rows import Output

    def process(rows):
        gate = folder / "gate"
        if gate.exists() and rows.values("text")[0].startswith("stall"):
            (folder / f"stalled-{os.getpid()}").touch()
            while gate.read_text() != f"fail {os.getpid()}":
                time.sleep(0.05)
            raise OSError("No space left on device")
        return Output({"documents": pa.table({"id": rows.ids, "pid": [os.getpid()] * len(rows)})})

    fields = [Field("text", "text", pa.string(), str)]
    collection = open_collection([str(folder / "in.jsonl")], fields, ReadOptions(), Progress())
    schemas = {"documents": pa.schema({"id": pa.int64(), "pid": pa.int64()})}
    job = Job(command="stall", activity="Stalling", settings={}, models={}, schemas=schemas, process=process)
    run_job(job, collection, ResultFolder(str(folder / "out")), Runner(2), Progress())


if __name__ == "__main__":
    # A test run that was started in the background ignores Ctrl-C, and would pass that on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    main(Path(sys.argv[1]))
