"""The dated folders in an output, `latest`, and pruning."""

import glob
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tersely.errors import TerselyError, UsageError
from tersely.pipelines.building.store import Store
from tersely.schemas.build import LATEST_NAME, SUMMARY_NAME, StepRecord, StepSummary, Summary
from tersely.transforms import storage
from tersely.transforms.work_folder import is_table_file

LINK_NAME = "latest"
_FAILED = "-failed"
_NAME = "%Y-%m-%dT%H%M%SZ"
_BUILD = re.compile(rf"\d{{4}}-\d\d-\d\dT\d{{6}}Z({_FAILED})?")


class History:
    """Making one only checks that builds may go there."""

    def __init__(self, output: str, note: Callable[[str], None]) -> None:
        self.store = Store(output)
        self._output, self._note = output, note
        self._link = Path(output, LINK_NAME)
        if storage.is_file(output):
            raise UsageError(f"{output} is a file, where a folder must go. Choose another output.")
        if self.store.is_local and self._link.exists() and not self._link.is_symlink():
            raise UsageError(f"{self._link} is in the way of a link. Move it, or choose another output.")

    def latest(self) -> Summary | None:
        path = storage.join(self._output, LATEST_NAME)
        try:
            return Summary.model_validate_json(storage.read(path)) if storage.is_file(path) else None
        except ValueError:
            raise UsageError(
                f"{path} is damaged, another program's, or from a later release. Move it, or upgrade."
            ) from None

    def new_name(self) -> str:
        """Pruning goes by name, so it follows the others even if this machine's clock is a little behind."""
        taken = {name.removesuffix(_FAILED) for name in self._names()}
        moment = datetime.now(UTC)
        horizon = f"{moment + timedelta(hours=1):{_NAME}}"
        newest = max((name for name in taken if name < horizon), default="")
        while (name := f"{moment:{_NAME}}") <= newest or name in taken:
            moment += timedelta(seconds=1)
        return name

    def publish(
        self, name: str, summary: Summary, records: Mapping[str, StepRecord], copy_tables: bool
    ) -> None:
        """Fill a dated folder. Its summary is there from the start, so that a killed build is pruned too."""
        summary.build = name if summary.status == "done" else name + _FAILED
        summary.folder = storage.join(self._output, summary.build)
        path = storage.join(summary.folder, SUMMARY_NAME)
        storage.write(path, encode(summary.model_copy(update={"status": "stopped"})))
        for step in summary.steps:
            if step.name in records:
                self._lay_out(step, records[step.name], storage.join(summary.folder, step.name), copy_tables)
        is_done = summary.status == "done"
        storage.write(path, encode(summary.model_copy(update={"latest": name} if is_done else {})))

    def promote(self, summary: Summary) -> None:
        """One write, which a reader sees whole or not at all."""
        content = encode(summary.model_copy(update={"latest": summary.build}))
        storage.write(storage.join(self._output, LATEST_NAME), content)
        summary.latest = summary.build

    def link_latest(self, name: str) -> None:
        if not self.store.is_local:
            return
        draft = Path(self.store.path, LINK_NAME)
        draft.unlink(missing_ok=True)
        try:
            draft.symlink_to(name, target_is_directory=True)
        except OSError as error:  # Windows keeps links for administrators.
            if self._link.is_symlink():  # The build that it still names must not be pruned.
                raise
            self._note(f"Can't make the link {self._link} ({error.strerror}). Read {LATEST_NAME} instead.")
        else:
            draft.replace(self._link)

    def prune(self, summary: Summary, keep: int | None) -> None:
        """Keep the newest good builds, `latest`, and this one. Then delete what none of them uses."""
        builds = {name: self._read(name) for name in self._names()}
        if keep is not None:
            good = [name for name, one in builds.items() if one and one.status == "done"]
            good.sort(key=lambda name: (name == summary.latest, name))
            for name in sorted(builds.keys() - {*good[-keep:], summary.latest, summary.build}):
                if builds[name]:
                    self._delete(name)
                    summary.pruned.append(name)
                    del builds[name]
        if summary.status not in ("done", "gated"):
            return  # The unfinished step's parts are in no record yet, and the next build will want them.
        kept = {}
        for name, build in ({LATEST_NAME: self.latest() or summary} | builds).items():
            if build is None:
                raise TerselyError(f"Can't tell what {name} uses, since its {SUMMARY_NAME} is damaged.")
            for result in (step.result for step in build.steps if step.result):
                if (record := self.store.read_record(result)) is not None:
                    kept[result] = record
                elif not self.store.is_local:  # A local build has links of its own to all its files.
                    raise TerselyError(f"Can't tell what {name} uses, since the record {result} is damaged.")
        self.store.sweep(kept, [step.name for step in summary.steps])

    def _lay_out(self, step: StepSummary, record: StepRecord, folder: str, copy_tables: bool) -> None:
        tables: dict[str, list[str]] = {}
        for file in filter(is_table_file, record.files):
            tables.setdefault(file.partition("/")[0], []).append(self.store.locate(record, file))
        if self.store.is_local or copy_tables:
            self.store.lay_out(record, record.files, folder)
            step.folder, step.tables = folder, {table: storage.join(folder, table) for table in tables}
            return
        # An object store has no links. A list of a table's files stands in for its folder.
        step.folder = self.store.result_folder(record.name)
        step.tables = {table: storage.join(folder, f"{table}.txt") for table in tables}
        for table, paths in tables.items():
            storage.write(step.tables[table], "".join(f"{path}\n" for path in paths).encode())

    def _names(self) -> list[str]:
        if self.store.is_local:
            paths = [path.as_posix() for path in Path(self._output).glob(f"2*/{SUMMARY_NAME}")]
        else:
            paths = storage.match(storage.join(glob.escape(self._output), "2*", SUMMARY_NAME))
        return sorted(filter(_BUILD.fullmatch, (path.split("/")[-2] for path in paths)))

    def _read(self, name: str) -> Summary | None:
        with suppress(ValueError):
            return Summary.model_validate_json(storage.read(storage.join(self._output, name, SUMMARY_NAME)))
        return None

    def _delete(self, name: str) -> None:
        """The summary goes last, so that if this is cut short, the next build ends it."""
        folder = storage.join(self._output, name)
        for entry in {path[len(folder) + 1 :].partition("/")[0] for path in storage.list_files(folder)}:
            storage.delete_folder(storage.join(folder, entry))
        storage.delete_folder(folder)


def encode(summary: Summary) -> bytes:
    return summary.model_dump_json(indent=2).encode() + b"\n"
