"""The job behind `tersely train`: read pairs, train in this process, and publish a model folder."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from tersely import methods
from tersely.budget import Budget
from tersely.compressor import Compressor
from tersely.errors import InputError, UsageError
from tersely.methods.model_card import write_card
from tersely.methods.model_folder import describe_model, open_model
from tersely.methods.training import Corpus, Trained, TrainingRun
from tersely.metrics import token_f1
from tersely.pairs.files import as_unreadable, read_pair_content
from tersely.pairs.hashes import read_hashes, sentence_hash, write_hashes
from tersely.pairs.labels import check_deletion
from tersely.pairs.pair import Pair
from tersely.pipelines.buckets import check_writable
from tersely.pipelines.inputs import find_files, list_input
from tersely.pipelines.manifests import find_versions, make_manifest
from tersely.pipelines.pair_inputs import find_pair_files
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.source import describe_file, open_content, rejected_row
from tersely.pipelines.training_memory import RememberingParser, digest, train_once
from tersely.pipelines.unlabelled import read_texts
from tersely.records import Record, Unreadable
from tersely.records.decoding import escape_bad_bytes
from tersely.schemas.manifest import InputFile, Manifest
from tersely.schemas.tables import rejected_schema
from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate
from tersely.transforms import storage
from tersely.transforms.work_folder import encode_rows, table_file_name

Row = TypeVar("Row")


class _Reader:
    """Reads files of pairs or texts, and keeps account of them."""

    def __init__(self, output: str, tsv_quoting: str, encoding: str, progress: Progress) -> None:
        self.inputs: list[InputFile] = []
        self.rejected: list[dict[str, Any]] = []
        self.used = 0
        self._output, self._tsv_quoting, self._progress = output, tsv_quoting, progress
        self._encoding = encoding

    def corpora(self, inputs: Sequence[str], styles: Sequence[str], split: str = "train") -> Iterator[Corpus]:
        """A folder is one corpus, however many files hold it. Each other file is one."""
        for given in inputs:
            paths = find_pair_files([given], split, self._output, self._progress)
            is_folder = all(path.startswith(storage.join(given, "x")[:-1]) for path in paths)
            for name, files in [(given, paths)] if is_folder else [(path, [path]) for path in paths]:
                earlier = len(self.rejected)
                if pairs := [pair for path in files for pair in self._read(path)]:
                    yield Corpus(escape_bad_bytes(storage.base_name(name.rstrip("/"))), pairs, styles)
                else:
                    own = self.rejected[earlier:]
                    reason = " Row {row}: {reason}".format_map(own[-1]) if own else ""
                    use = "score" if split == "dev" else "train"
                    raise InputError(f"{name} has no pair to {use} on.{reason}")

    def texts(self, inputs: Sequence[str], field: str) -> Iterator[str]:
        for path in find_files(inputs, self._output, self._progress):
            yield from self._account(path, read_texts(path, field, self._tsv_quoting, self._encoding))

    def _read(self, path: str) -> Iterator[Pair]:
        return self._account(path, read_deletions(path, self._tsv_quoting, self._encoding))

    def _account(self, path: str, rows: Iterator[Row | Unreadable]) -> Iterator[Row]:
        self.inputs.append(describe_file(path))
        for row in rows:
            if isinstance(row, Unreadable):
                self.rejected.append(rejected_row(row, self.used + len(self.rejected) + 1, path))
            else:
                self.used += 1
                yield row


def read_deletions(path: str, tsv_quoting: str, encoding: str = "utf-8") -> Iterator[Pair | Unreadable]:
    """A pair that has nothing to teach counts as unreadable."""
    with open_content(path, encoding) as content:
        for row, pair in enumerate(read_pair_content(content, path, tsv_quoting), 1):
            if isinstance(pair, Pair):
                try:
                    check_deletion(pair)
                except InputError as error:
                    fields = {"text": pair.text, "compressions": pair.compressions}
                    pair = as_unreadable(Record(row, None, fields), error)
            yield pair


def train_model(
    inputs: Sequence[str],
    folder: ResultFolder,
    *,
    method: str,
    headline: Sequence[str],
    dev: Sequence[str],
    options: dict[str, Any],
    seed: int,
    spacy_model: str | None,
    tsv_quoting: str,
    progress: Progress,
    language_model: str | None = None,
    encoding: str = "utf-8",
    unlabelled: Sequence[str] = (),
    text_field: str = "text",
) -> tuple[Manifest, dict[str, float]]:
    """Returns the manifest, and the scores on `dev`."""
    if not folder.shared:
        check_writable(folder.path)
    train, options = methods.find_trainer(method, options)
    if unlabelled and not options.get("teacher"):
        raise UsageError("--unlabelled needs --teacher, a neural model that labels the texts.")
    language_model = methods.find_language_model(method, language_model)
    reader = _Reader(folder.path, tsv_quoting, encoding, progress)
    corpora = [
        *reader.corpora(inputs, ["edit"] if headline else ["edit", "headline"]),
        *reader.corpora(headline, ["headline"]),
    ]
    dev_pairs = [pair for corpus in reader.corpora(dev, [], "dev") for pair in corpus.pairs]
    texts = list(reader.texts(unlabelled, text_field))
    with folder.held():
        parser_key = digest(
            find_versions(), Compressor(method="keep-all", spacy_model=spacy_model).fingerprint()
        )
        given = [language_model, *(options.get(name) for name in ("model", "base", "teacher", "trees"))]
        read = [one.sha256 for one in reader.inputs], tsv_quoting, encoding, text_field
        shapes = [(corpus.styles, len(corpus.pairs)) for corpus in corpora]
        key = digest(parser_key, method, options, seed, read, shapes, [*map(_hashes, given)])
        # A trainer's checkpoints are good for one key. Parses are good for any.
        work = folder.scratch / key
        work.mkdir(parents=True, exist_ok=True)
        try:
            run = TrainingRun(
                corpora=corpora,
                dev=dev_pairs,
                unlabelled=texts,
                options=options,
                seed=seed,
                parser=RememberingParser(load_parser(locate(spacy_model)), folder.scratch, parser_key),
                work=work,
                report=progress.update,
                language_model=language_model,
            )
            files, scores = _assemble(method, train_once(partial(train, run), work), run, spacy_model)
        finally:
            with suppress(OSError):  # Only empty folders can go.
                work.rmdir()
                folder.scratch.rmdir()
        rejected = pa.Table.from_pylist(reader.rejected, rejected_schema(pa.int64()))
        name = hashlib.sha256(encode_rows(rejected)).hexdigest()[:32]
        folder.work.write_table("rejected", name, rejected)
        tables = [f"rejected/{table_file_name(name)}"]
        manifest = make_manifest(
            "train",
            settings={"method": method, "seed": seed, "spacy_model": spacy_model, "options": options}
            | {"language_model": language_model},
            models={method: open_model(work / "model").fingerprint},
            counts={
                "rows_read": reader.used + len(rejected),
                "rows_written": reader.used,
                "rows_rejected": len(rejected),
                "training_pairs": reader.used - len(dev_pairs) - len(texts),
                "dev_pairs": len(dev_pairs),
            }
            | ({"unlabelled_texts": len(texts)} if unlabelled else {}),
            inputs=reader.inputs,
            files=[*tables, *files],
        )
        folder.publish(tables, manifest, files)
        shutil.rmtree(folder.scratch)
    return manifest, scores


def _hashes(path: str | None) -> list[str]:
    """A model or treebank may be replaced between two attempts."""
    return [describe_file(file).sha256 for file in list_input(str(path))] if path else []


def _assemble(
    method: str, trained: Trained, run: TrainingRun, spacy_model: str | None
) -> tuple[dict[str, bytes], dict[str, float]]:
    """Every file of the model folder, and its scores."""
    staged = run.work / "model"
    shutil.rmtree(staged, ignore_errors=True)
    staged.mkdir()
    for name, content in trained.files.items():
        (staged / name).write_bytes(content)
    data = [{"file": one.name, "styles": list(one.styles), "pairs": len(one.pairs)} for one in run.corpora]
    record = trained.record | {"seed": run.seed, "data": data}
    describe_model(staged, method, list(trained.files), record)
    scores = {}
    if run.dev:
        for name, model in (("shipped model", None), ("this model", staged)):
            compressor = Compressor(
                method=method, model=model, language_model=run.language_model, spacy_model=spacy_model
            )
            scores[name] = _score(compressor, run.dev)
        record["dev"] = scores
        describe_model(staged, method, list(trained.files), record)
    seen = [sentence_hash(pair.text) for corpus in run.corpora for pair in corpus.pairs]
    for earlier in filter(None, map(run.options.get, ("model", "teacher"))):
        seen += read_hashes(Path(earlier)).tolist()
    write_hashes(staged, seen)
    (staged / "README.md").write_text(write_card(method, record), encoding="utf-8")
    return {file.name: file.read_bytes() for file in staged.iterdir()}, scores


def _score(compressor: Compressor, pairs: Sequence[Pair]) -> float:
    (results,) = compressor._compress_sentences([[pair.text for pair in pairs]], [Budget()])
    return token_f1([result.compressed for result in results], [pair.compressions for pair in pairs])
