"""--out and --save: checked before training, written after it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fitscope.presets.export.csv_text import history_csv, predictions_csv, rows_csv
from fitscope.presets.export.model_file import can_save, cannot_save, save_model
from fitscope.presets.export.writing import check_writable, write_atomically
from fitscope.presets.files import preset_text
from fitscope.presets.result import json_text
from fitscope.solvers.errors import InputError
from fitscope.solvers.settings import Settings

from ..plots.picture import Look

if TYPE_CHECKING:
    from fitscope.presets.studies import StudyResult

    from .headless import Outcome

MODEL = "model.fitscope"
PLOTS = ("fit", "loss", "surface", "residuals", "roc", "precision-recall")
STUDY_FILES = ("study.json", "study.csv", "study.txt", "study.svg")
RUN_FILES = (
    *("result.json", "preset.toml", "history.csv", "predictions.csv", "report.txt", MODEL),
    *(f"{plot}.{form}" for plot in PLOTS for form in ("txt", "svg")),
    *STUDY_FILES,
)


@dataclass(frozen=True)
class Destinations:
    out: Path | None
    save: Path | None
    force: bool
    names: tuple[str, ...] = RUN_FILES
    """Every file that may be written to `out`."""

    def check(self) -> None:
        files = [self.out / name for name in self.names] if self.out else []
        if self.save:
            folder = self.save.absolute().parent
            if self.save.name != MODEL and self.save.absolute() in map(Path.absolute, files):
                raise InputError(f"--out writes {self.save} too. Give --save another name.")
            if self.out and self.save.absolute() == self.out.absolute():
                raise InputError("--out and --save name the same place. Change one.")
            check_writable(self.save, self.force)
            if not folder.is_dir() and not (self.out and folder == self.out.absolute()):
                raise InputError(f"Cannot write {self.save}: its folder does not exist. Make it.")
        for path in files:
            check_writable(path, self.force)

    def check_model(self, settings: Settings) -> None:
        if self.save and not can_save(settings):
            raise cannot_save(settings)

    def write(self, outcome: "Outcome", look: Look) -> None:
        result = outcome.result
        assert result, "only a run that has a result is written"
        if self.out:
            self.write_folder(dict(_run_files(outcome, look)))
        if not result.diverged and can_save(result.model.settings):
            places = (self.save, self.out and self.out / MODEL)
            for path in {place.absolute() for place in places if place}:
                save_model(result.model, result.prepared, path, self.force)

    def write_folder(self, files: Mapping[str, str]) -> None:
        assert self.out, "the caller has a folder to write to"
        for name, text in files.items():
            write_atomically(self.out / name, text, self.force)
        if self.force:  # a former run's model must not pass for this one's
            for name in set(self.names) - set(files):
                (self.out / name).unlink(missing_ok=True)


def batch_folders(out: Path | None, presets: Sequence[str]) -> list[Path | None]:
    """A folder for each preset, called after it."""
    if out is None:
        return [None] * len(presets)
    names: dict[str, str] = {}
    for preset in presets:
        name = stem = Path(preset).stem.strip(".") or "preset"
        copies = 1
        while name.casefold() in names:
            copies += 1
            name = f"{stem}-{copies}"
        names[name.casefold()] = name
    return [out / name for name in names.values()]


def _run_files(outcome: "Outcome", look: Look) -> Iterator[tuple[str, str]]:
    from .plot_files import plot_files, report_text

    result = outcome.result
    assert result
    yield "result.json", json_text(outcome.as_json(), indented=True) + "\n"
    yield "preset.toml", preset_text(result.prepared.resolved())
    yield "history.csv", history_csv(result.run.history)
    if not result.diverged:
        yield "predictions.csv", predictions_csv(result)
    yield "report.txt", report_text(result, outcome.study, look)
    yield from plot_files(result, look)
    if outcome.study:
        yield from study_files(outcome.study, look)


def study_files(study: "StudyResult", look: Look) -> Iterator[tuple[str, str]]:
    from .plot_files import study_plot_files

    yield "study.json", json_text(study.as_json(), indented=True) + "\n"
    yield "study.csv", rows_csv(study.rows)
    yield from study_plot_files(study, look)
