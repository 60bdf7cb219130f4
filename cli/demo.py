"""`tersely demo`: compress the collection that comes with the package, and show what came out."""

import shutil
import sys
import tempfile
import textwrap
from pathlib import Path

import typer

import tersely
from tersely.budget import Budget
from tersely.cli import options
from tersely.cli.compress import report_result
from tersely.cli.terminal import say

COLLECTION = Path(__file__).with_name("demo.jsonl")
_RATE = 0.6
_EXAMPLES = 3


def demo(context: typer.Context, output: options.Output = None, overwrite: options.Overwrite = False) -> None:
    """Compress a small collection, and show examples.

    Without -o, the result goes into a new temporary folder.
    """
    from tersely.cli.progress import show_progress

    say(f"Compressing {COLLECTION.name} to {_RATE:.0%} of its words.")
    with show_progress() as progress:
        from tersely.pipelines.collection import ReadOptions
        from tersely.pipelines.compress import compress_collection
        from tersely.pipelines.result_folder import ResultFolder
        from tersely.pipelines.runner import Runner

        runner = Runner(beam_args=context.obj or ())
        compressor = tersely.Compressor()
        output = output or tempfile.mkdtemp(prefix="tersely-demo-")
        manifest = compress_collection(
            [str(COLLECTION)],
            ResultFolder(output, overwrite=overwrite),
            compressor=compressor,
            budget=Budget(rate=_RATE),
            text_field="text",
            reading=ReadOptions(),
            sentences=False,
            runner=runner,
            progress=progress,
        )
    _show_examples(output, manifest.files)
    report_result(manifest, output)
    say(f"Open it with pandas.read_parquet({output.rstrip('/') + '/documents'!r})")


def _show_examples(output: str, files: list[str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from tersely.transforms import storage

    first = next(file for file in files if file.startswith("documents/"))
    table = pq.read_table(pa.BufferReader(storage.read(storage.join(output, first))))
    width = min(shutil.get_terminal_size().columns, 100)
    for row in table.to_pylist()[:_EXAMPLES]:
        lines = [f"\n{row['title']} ({row['source_words']} words, cut to {row['kept_words']})"]
        for label, text in (("  Before  ", row["text"]), ("  After   ", row["compressed"])):
            indent = " " * len(label)
            lines += textwrap.wrap(
                " ".join(text.split()), width, initial_indent=label, subsequent_indent=indent
            )
        say("\n".join(lines), sys.stdout)
    say("", sys.stdout)
