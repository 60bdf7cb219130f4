"""The output folder: hold it for one run, and publish a result into it."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tersely.errors import TerselyError, UsageError
from tersely.pipelines import shared_parts
from tersely.pipelines.inputs import check_location
from tersely.pipelines.runner import Runner
from tersely.schemas.manifest import MANIFEST_FORMAT, MANIFEST_NAME, Manifest
from tersely.schemas.tables import MODEL_TABLES, TABLE_NAMES
from tersely.transforms import staging, storage
from tersely.transforms.work_folder import REQUESTS_AT_ONCE, WORK_FOLDER_NAME, WorkFolder, is_table_file

_REPORT_MARK = b'<meta name="generator" content="tersely report">'


class ResultFolder:
    """Making one only checks that a result may go there. Nothing is written until `held`."""

    def __init__(self, path: str, *, overwrite: bool = False) -> None:
        check_location(path)
        self.path = path
        # Workers of another runner may start in another directory.
        own = WorkFolder(storage.join(storage.resolve(path), WORK_FOLDER_NAME))
        self.shared = shared_parts.current()
        self.work = self.shared.work if self.shared else own
        self._manifest_path = storage.join(path, MANIFEST_NAME)
        self._overwrite = overwrite
        self._check()

    @property
    def is_finished(self) -> bool:
        return storage.is_file(self._manifest_path)

    @property
    def scratch(self) -> Path:
        """A local folder for the driver's own unfinished work. A rerun gets the same one."""
        if self.shared:
            return self.shared.scratch
        if storage.is_local(self.path):
            return Path(self.work.path, "training")
        return staging.scratch_folder(self.path)

    def check(self, runner: Runner) -> None:
        """Call it before reading any input. A build has checked its whole output already."""
        if not self.shared:
            runner.check(self.path)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs out. Object stores have no locks, so there it is up to the caller."""
        if self.shared and self.shared.rehearsal:
            raise shared_parts.Rehearsed
        if self.shared or not storage.is_local(self.path):  # A build holds its whole store.
            yield
            return
        is_new = not Path(self.path).exists()
        lock = FileLock(Path(self.work.path, "lock"), timeout=0)
        try:
            Path(self.work.path).mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise TerselyError(
                f"Another run is writing to {self.path}. Wait, or choose another output."
            ) from None
        except OSError as error:
            raise UsageError(
                f"Can't write to {self.path}: {error.strerror}. Choose another output."
            ) from error
        try:
            self._check()  # Another run may have finished meanwhile.
            yield
        finally:
            if not self.work.recorded():
                self.clear_work()
            lock.release()
            with suppress(OSError):  # Only empty folders can go.
                if {path.name for path in Path(self.work.path).iterdir()} <= {"lock"}:
                    Path(lock.lock_file).unlink(missing_ok=True)
                    Path(self.work.path).rmdir()
                if is_new:
                    Path(self.path).rmdir()

    def stored_files(self) -> set[str]:
        """The table files that a run has written, as `table/name`, whether published yet or not."""
        return self._table_files(self._staged) | self._table_files(self.path)

    def stored_path(self, file: str) -> str:
        staged = storage.join(self._staged, file)
        return staged if storage.is_file(staged) else storage.join(self.path, file)

    def foreign_files(self, tables: list[str]) -> list[str]:
        """Files that we didn't write, and that pandas would take for part of a table."""
        paths = (path for table in tables for path in storage.list_files(storage.join(self.path, table)))
        return [p for p in paths if not is_table_file(p) and not storage.base_name(p).startswith((".", "_"))]

    def publish(
        self, files: list[str], manifest: Manifest | None, summaries: Mapping[str, bytes] | None = None
    ) -> None:
        """Swap in the new result: tables, which are whole in the work folder, and summaries beside them.

        The old manifest goes first and the new one comes last, so a mixture never passes for a result.
        If this is cut short, the same command finds every part recorded, and only publishes again.
        """
        contents = {storage.join(self.path, name): content for name, content in (summaries or {}).items()}
        replaced = self._old_summaries()
        for path, content in contents.items():
            if path not in replaced and storage.is_file(path) and storage.read(path) != content:
                raise UsageError(f"{path} is in the way of the result. Move it, or choose another output.")
        if manifest is not None:
            contents[self._manifest_path] = manifest.model_dump_json(indent=2).encode() + b"\n"
        # All is written before anything old goes, so a full disk can't cost the old result.
        for path, content in contents.items():
            storage.write(self._draft(path), content)
        if self.is_finished:
            # A rerun needs it to know the old summaries as ours.
            storage.write(self._old_manifest_path, storage.read(self._manifest_path))
            storage.delete(self._manifest_path)
        for path in filter(storage.is_file, replaced):
            storage.delete(path)
        for path in contents.keys() - {self._manifest_path}:
            storage.move(self._draft(path), path)
        if self.shared:  # The other tables stay in the store, where later builds use them too.
            files = [file for file in files if file.partition("/")[0] in MODEL_TABLES]
        with ThreadPoolExecutor(1 if storage.is_local(self.path) else REQUESTS_AT_ONCE) as pool:
            list(pool.map(self._move_in, self._table_files(self._staged) & set(files) if files else ()))
        for file in self._table_files(self.path) - set(files):
            storage.delete(storage.join(self.path, file))
        if manifest is not None:
            storage.move(self._draft(self._manifest_path), self._manifest_path)
        self.clear_work()
        if storage.is_local(self.path):
            for table in TABLE_NAMES:
                with suppress(OSError):  # Only an empty folder can go.
                    Path(self.path, table).rmdir()

    def clear_work(self) -> None:
        for name in ("rows",) if self.shared else ("records", "rows", "tables"):
            storage.delete_folder(storage.join(self.work.path, name))

    @property
    def _staged(self) -> str:
        return storage.join(self.work.path, "tables")

    @property
    def _old_manifest_path(self) -> str:
        return storage.join(self._staged, f"old-{MANIFEST_NAME}")

    def _draft(self, path: str) -> str:
        return storage.join(self._staged, f"new-{hashlib.sha256(os.fsencode(path)).hexdigest()[:32]}")

    def _move_in(self, file: str) -> None:
        storage.move(storage.join(self._staged, file), storage.join(self.path, file))

    def _old_summaries(self) -> set[str]:
        """Only those at the top. A rating sheet lies in a subfolder, and may have been filled in."""
        path = self._manifest_path if self.is_finished else self._old_manifest_path
        files = json.loads(storage.read(path)).get("files", []) if storage.is_file(path) else []
        if storage.is_file(page := storage.join(self.path, "report.html")):  # It tells of the old result.
            with storage.open_file(page) as opened:
                files += ["report.html"] * (_REPORT_MARK in opened.read(1024))
        return {storage.join(self.path, file) for file in files if re.fullmatch(r"\w+\.\w+", file)}

    def _table_files(self, root: str) -> set[str]:
        return {
            f"{table}/{storage.base_name(path)}"
            for table in TABLE_NAMES
            for path in storage.list_files(storage.join(root, table))
            if is_table_file(path) and path == storage.join(root, table, storage.base_name(path))
        }

    def _check(self) -> None:
        for path in (self.path, *(storage.join(self.path, table) for table in TABLE_NAMES)):
            if storage.is_file(path):
                raise UsageError(
                    f"{path} is a file, where a folder must go. Move it, or choose another output."
                )
        if not self.is_finished:
            return
        try:
            is_ours = json.loads(storage.read(self._manifest_path))["format"] == MANIFEST_FORMAT
        except (ValueError, KeyError, TypeError):
            is_ours = False
        if not is_ours:
            raise UsageError(
                f"Tersely didn't write {self._manifest_path}. Move it, or choose another output."
            )
        if not self._overwrite:
            raise UsageError(
                f"{self.path} already holds a finished result. "
                "Add --overwrite to replace it, or choose another output."
            )
