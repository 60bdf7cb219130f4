"""Where each result is kept once, whichever builds use it.

parts/            one work folder for every step. Tables stay in it, a file for each part
results/NAME/     the rest of a step's result: its manifest, scores or model
records/NAME.json what decided that result, and its files. Written last
views/STEP/       a whole result, at a path that never changes, while a later step reads it
"""

import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tersely.errors import TerselyError
from tersely.pipelines.source import measure_file
from tersely.schemas.build import StepRecord, StoredFile
from tersely.schemas.manifest import MANIFEST_NAME, Manifest
from tersely.transforms import staging, storage
from tersely.transforms.work_folder import REQUESTS_AT_ONCE, WorkFolder, has_size

STORE_NAME = "tersely-store"
_HASH = re.compile("[0-9a-f]{32}")


class Store:
    def __init__(self, output: str) -> None:
        self.path = storage.join(output, STORE_NAME)
        self.parts = WorkFolder(storage.join(self.path, "parts"))
        self.views = storage.join(self.path, "views")
        self.is_local = storage.is_local(output)
        self._tables = storage.join(self.parts.path, "tables")

    def result_folder(self, name: str) -> str:
        return storage.join(self.path, "results", name)

    def scratch(self, step: str) -> Path:
        if self.is_local:
            return Path(self.path, "scratch", step)
        return staging.scratch_folder(storage.join(self.path, step))

    def locate(self, record: StepRecord, file: str) -> str:
        return storage.join(
            self.result_folder(record.name) if record.files[file].sha256 else self._tables, file
        )

    def read_file(self, record: StepRecord, file: str) -> bytes | None:
        return storage.read(self.locate(record, file)) if file in record.files else None

    def read_record(self, name: str) -> StepRecord | None:
        with suppress(FileNotFoundError, ValueError):
            return StepRecord.model_validate_json(storage.read(self._record_path(name)))
        return None

    def write_record(self, record: StepRecord) -> None:
        storage.write(self._record_path(record.name), record.model_dump_json().encode())

    def find(self, key: str) -> StepRecord | None:
        """The newest whole result whose name starts with the key."""
        names = map(storage.base_name, storage.list_files(storage.join(self.path, "records")))
        for name in sorted((name for name in names if name.startswith(key)), reverse=True):
            record = self.read_record(name.removesuffix(".json"))
            if record and record.reusable and self._is_whole(record):
                return record
        return None

    def describe(self, name: str) -> tuple[dict[str, StoredFile], dict[str, int]]:
        """The files and the counts of a result that a command has just written."""
        folder = self.result_folder(name)
        files = {}
        for path in storage.list_files(folder):
            size, sha256 = measure_file(path)
            files[path[len(folder) + 1 :]] = StoredFile(bytes=size, sha256=sha256)
        if not files:
            raise TerselyError("The command wrote nothing.")
        if MANIFEST_NAME not in files:
            return files, {}
        manifest = Manifest.model_validate_json(storage.read(storage.join(folder, MANIFEST_NAME)))
        for file in set(manifest.files) - files.keys():
            files[file] = StoredFile(bytes=Path(self._tables, file).stat().st_size if self.is_local else None)
        return dict(sorted(files.items())), manifest.counts

    def lay_out(self, record: StepRecord, files: Iterable[str], folder: str) -> None:
        """Put these files of a result into a folder: as hard links, or on an object store as copies."""

        def place(file: str) -> None:
            source, target = self.locate(record, file), storage.join(folder, file)
            if not self.is_local:
                storage.copy(source, target)
                return
            Path(target).parent.mkdir(parents=True, exist_ok=True)
            try:
                Path(target).hardlink_to(source)
            except OSError:  # FAT and some shares have no links.
                shutil.copyfile(source, target)

        with ThreadPoolExecutor(1 if self.is_local else REQUESTS_AT_ONCE) as pool:
            list(pool.map(place, files))

    def sweep(self, kept: Mapping[str, StepRecord], steps: Collection[str]) -> None:
        """Delete all that these results don't use. Records go first, so none outlives its files."""
        used = {name for record in kept.values() for name in record.parts}
        used.update(name for record in kept.values() for file in record.files for name in _HASH.findall(file))
        records, results = (storage.join(self.path, name) for name in ("records", "results"))
        _delete(path for path in storage.list_files(records) if Path(path).stem not in kept)
        for name in {path[len(results) + 1 :].partition("/")[0] for path in storage.list_files(results)}:
            if name not in kept:
                storage.delete_folder(self.result_folder(name))
        files = storage.list_files(self.parts.path)
        _delete(path for path in files if used.isdisjoint(_HASH.findall(path[len(self.parts.path) :])))
        storage.delete_folder(self.views)
        if self.is_local:
            for folder in Path(self.path, "scratch").glob("*"):
                if folder.name not in steps:
                    shutil.rmtree(folder)

    def _is_whole(self, record: StepRecord) -> bool:
        """A file may be gone, or have been written to through a build's link."""
        present = {*storage.list_files(self._tables), *storage.list_files(self.result_folder(record.name))}
        paths = {self.locate(record, file): stored for file, stored in record.files.items()}
        return present.issuperset(paths) and all(
            measure_file(path)[1] == stored.sha256 if stored.sha256 else has_size(path, stored.bytes)
            for path, stored in paths.items()
        )

    def _record_path(self, name: str) -> str:
        return storage.join(self.path, "records", f"{name}.json")


def _delete(paths: Iterable[str]) -> None:
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        list(pool.map(storage.delete, list(paths)))
