"""A job on two real workers, for tests that harm it: `python job.py FOLDER [BEAM_OPTION]...`.

While FOLDER/gate exists, a process that meets the text "stall" waits. If the gate says "fail PID", that one
raises. The text "segfault" crashes its process. With a Beam option, each part's first attempt is lost.
"""

import ctypes
import os
import signal
import sys
import time
from pathlib import Path


def main(folder, beam_args):
    import pyarrow as pa

    from tersely.pipelines.collection import Field, ReadOptions, open_collection
    from tersely.pipelines.job import Job, run_job
    from tersely.pipelines.progress import Progress
    from tersely.pipelines.result_folder import ResultFolder
    from tersely.pipelines.runner import Runner
    from tersely.transforms import process_parts
    from tersely.transforms.rows import Output

    def process(rows):
        gate, texts = folder / "gate", rows.values("text")
        if texts[0].startswith("stall") and gate.exists():
            (folder / f"stalled-{os.getpid()}").touch()
            while gate.exists():
                if gate.read_text() == f"fail {os.getpid()}":
                    raise OSError("The model can't be read")
                time.sleep(0.05)
        if "segfault" in texts:
            ctypes.string_at(0)
        return Output({"documents": pa.table({"id": rows.ids, "pid": [os.getpid()] * len(rows)})})

    process_part = process_parts.process_part

    def lose_the_first_record(part, work, *arguments):
        """As if the first attempt had died between its tables and its record."""
        process_part(part, work, *arguments)
        if not (attempted := folder / f"attempted-{part}").exists():
            attempted.touch()
            Path(work.record_path(part)).unlink()

    if beam_args:
        process_parts.process_part = lose_the_first_record
    fields = [Field("text", "text", pa.string(), str)]
    collection = open_collection([str(folder / "in.jsonl")], fields, ReadOptions(), Progress())
    schemas = {"documents": pa.schema({"id": pa.int64(), "pid": pa.int64()})}
    job = Job(command="stall", activity="Stalling", settings={}, models={}, schemas=schemas, process=process)
    run_job(job, collection, ResultFolder(str(folder / "out")), Runner(2, beam_args), Progress())


if __name__ == "__main__":
    # A test run that was started in the background ignores Ctrl-C, and would pass that on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    main(Path(sys.argv[1]), sys.argv[2:])
