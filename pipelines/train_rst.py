"""The job behind `tersely train-rst`: read RST trees, train in this process, and publish a model folder."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tersely.discourse.rst.files import find_tree_files, read_annotation
from tersely.discourse.rst.parser import NAME, find_parser, load_rst_parser
from tersely.discourse.rst.scoring import parseval
from tersely.discourse.rst.training import Annotated, read_annotated, train
from tersely.errors import UsageError
from tersely.methods.model_folder import describe_model
from tersely.pipelines.manifests import make_manifest
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.source import describe_file
from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate
from tersely.transforms import storage

_CARD = """# A Tersely RST parser

Use it with `--method discourse-tree --option rst_parser=DIR`. It was trained on {documents:,} trees, with
{edus:,} EDUs and {abstracts:,} abstracts, and inherits their terms. `manifest.json` names the files.
"""


def train_parser(
    inputs: Sequence[str],
    folder: ResultFolder,
    *,
    dev: Sequence[str],
    spacy_model: str | None,
    progress: Progress,
) -> dict[str, Any]:
    """Returns the model's record, with its scores on `dev`."""
    if not storage.is_local(folder.path):
        raise UsageError(
            f"A model is written to a local folder, and {folder.path} is not one. Copy it afterwards."
        )
    paths, dev_paths = (
        [file for one in given for file in find_tree_files(Path(one))] for given in (inputs, dev)
    )
    for path in paths + dev_paths:  # a bad file stops the job before anything is parsed
        read_annotation(path)
    with folder.held(), tempfile.TemporaryDirectory() as work:
        parser = load_parser(locate(spacy_model))
        documents: list[Annotated] = []
        for path in paths + dev_paths:
            progress.update("Parsing", len(documents), len(paths) + len(dev_paths))
            documents.append(read_annotated(path, parser))
        trained = train(documents[: len(paths)])
        record = dict(trained.record)
        for name, content in trained.files.items():
            Path(work, name).write_bytes(content)
        describe_model(Path(work), NAME, list(trained.files), record)
        for name, place in (("shipped model", ""), ("this model", work)) if dev_paths else ():
            rst = load_rst_parser(find_parser(place))
            pairs = ((rst.parse(one.sentences), one.analysis) for one in documents[len(paths) :])
            record.setdefault("dev", {})[name] = parseval(pairs)
        describe_model(Path(work), NAME, list(trained.files), record)
        files = {file.name: file.read_bytes() for file in Path(work).iterdir()}
        files["README.md"] = _CARD.format_map(record).encode()
        manifest = make_manifest(
            "train-rst",
            settings={"spacy_model": spacy_model},
            models={NAME: find_parser(work).fingerprint},
            counts={"rows_read": len(documents), "rows_written": len(documents), "rows_rejected": 0},
            inputs=[describe_file(str(path)) for path in paths + dev_paths],
            files=list(files),
        )
        folder.publish([], manifest, files)
    return record
