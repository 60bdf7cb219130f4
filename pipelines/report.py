"""The job behind `tersely report`: one HTML page, which needs no network, for a result or a build."""

from collections.abc import Callable, Iterator
from pathlib import Path

import tersely
from tersely.errors import InputError, UsageError
from tersely.pipelines.buckets import check_location
from tersely.pipelines.progress import Progress
from tersely.pipelines.reporting.builds import describe_build, find_build, locate_step
from tersely.pipelines.reporting.details import describe_manifest
from tersely.pipelines.reporting.documents import survey_documents
from tersely.pipelines.reporting.models import survey_counts, survey_language_model, survey_training
from tersely.pipelines.reporting.pairs import survey_pairs
from tersely.pipelines.reporting.rejects import survey_rejects
from tersely.pipelines.reporting.scores import survey_scores
from tersely.pipelines.reporting.survey import Survey
from tersely.pipelines.stored_result import StoredResult, read_manifest
from tersely.schemas.manifest import MANIFEST_NAME
from tersely.transforms import storage
from tersely.transforms.work_folder import WORK_FOLDER_NAME, is_table_file
from tersely.viewing.pages import render_page
from tersely.viewing.panels import Section

REPORT_NAME = "report.html"
_OUR_MARK = b'<meta name="generator" content="tersely report">'
_SURVEYS: dict[str, Callable[[Survey], None]] = {
    "compress": survey_documents,
    "summarize": survey_documents,
    "align": survey_pairs,
    "count": survey_counts,
    "lm": survey_language_model,
    "train": survey_training,
    "evaluate": survey_scores,
    "questions": survey_scores,
    "ratings export": survey_scores,
    "ratings score": survey_scores,
}


def write_report(
    folder: str,
    output: str | None = None,
    *,
    samples: int = 12,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress,
) -> str:
    """Returns the page's path. An earlier report there is replaced, and any other file only on request."""
    check_location(folder)
    if storage.is_file(folder):
        raise UsageError(f"{folder} is a file. Name the folder that a command wrote.")
    path = _page_path(folder, output, overwrite)
    sections = list(_Reader(samples, seed, progress).sections(folder))
    name = storage.base_name(storage.resolve(folder))
    page = render_page("report.html", name=name, path=folder, version=tersely.__version__, sections=sections)
    try:
        storage.write(path, page.encode())
    except OSError as error:
        raise UsageError(f"Can't write {path}: {error.strerror}. Name another file with -o.") from error
    return path


def _page_path(folder: str, output: str | None, overwrite: bool) -> str:
    check_location(path := folder if output is None else output)
    if output is None or output.endswith("/") or (storage.is_local(output) and Path(output).is_dir()):
        path = storage.join(path, REPORT_NAME)
    if not overwrite and storage.is_file(path):
        with storage.open_file(path) as file:
            if _OUR_MARK not in file.read(1_024):
                raise UsageError(f"{path} is no report. Name another file with -o, or add --overwrite.")
    return path


class _Reader:
    def __init__(self, samples: int, seed: int, progress: Progress) -> None:
        self._samples, self._seed, self._progress = samples, seed, progress

    def sections(self, folder: str) -> Iterator[Section]:
        if storage.is_file(storage.join(folder, MANIFEST_NAME)):
            yield self._result(folder, {})
        elif build := find_build(folder):
            summary, own = build
            yield describe_build(summary)
            for step in summary.steps:
                if place := locate_step(own, step):
                    section = self._result(*place)
                    section.title, section.subtitle = step.name, f"{section.title} · {section.subtitle}"
                    yield section
        else:
            yield self._without_manifest(folder)

    def _result(self, folder: str, elsewhere: dict[str, str]) -> Section:
        manifest = read_manifest(folder)
        section = Section(manifest.command, f"{manifest.created:%Y-%m-%d %H:%M %Z}")
        result = StoredResult(folder, manifest.files, self._seed, elsewhere)
        survey = Survey(result, manifest.counts, section, self._samples, self._progress)
        if manifest.command in _SURVEYS:
            try:
                _SURVEYS[manifest.command](survey)
            except KeyError as error:
                raise InputError(f"The result in {folder} lacks {error}. Run its command again.") from error
        survey_rejects(survey)
        section.details += describe_manifest(manifest)
        return section

    def _without_manifest(self, folder: str) -> Section:
        """A run that rejects every row leaves only those rows."""
        parent, _, name = storage.resolve(folder).rpartition("/")
        if (build := find_build(parent)) and (steps := [one for one in build[0].steps if one.name == name]):
            if place := locate_step(build[1], steps[0]):
                return self._result(*place)
        elif storage.is_file(storage.join(parent, MANIFEST_NAME)):
            raise UsageError(f"{folder} is part of a result. Name the whole: {parent}.")
        if any(storage.list_files(storage.join(folder, WORK_FOLDER_NAME, "records"))):
            raise UsageError(f"The run in {folder} has not finished. Wait, or run its command again.")
        paths = filter(is_table_file, storage.list_files(storage.join(folder, "rejected")))
        if not (files := sorted(f"rejected/{storage.base_name(path)}" for path in paths)):
            raise UsageError(
                f"{folder} holds no result: it has no {MANIFEST_NAME}, and no finished build. "
                "Name the -o folder of a command, or the dated folder of a build."
            )
        section = Section(
            "No result", notices=["The run did not finish. These are the rows that it rejected."]
        )
        survey_rejects(
            Survey(StoredResult(folder, files, self._seed), {}, section, self._samples, self._progress)
        )
        return section
