"""The files of --out and --save, which are checked before training and written after it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from fitscope.presets.data.paths import expand_home
from fitscope.presets.data.readers.file_bytes import file_version, read_bytes
from fitscope.presets.experiment import Experiment
from fitscope.presets.export.csv_text import history_csv, predictions_csv, rows_csv
from fitscope.presets.export.model_file import can_save, cannot_save, save_model
from fitscope.presets.export.writing import check_writable, write_atomically
from fitscope.presets.files import preset_text
from fitscope.presets.preparation import PreparedExperiment
from fitscope.presets.result import Result, json_text
from fitscope.solvers.common.errors import InputError

from ..plots.content import TerminalStyle
from .outcome import Outcome
from .scoring import SampledResult

if TYPE_CHECKING:
    from fitscope.presets.studies import StudyResult

MODEL, PRESET, INPUT = "model.fitscope", "preset.toml", "input.txt"
PLOTS = ("fit", "loss", "surface", "residuals", "roc", "precision-recall")
STUDY_FILES = ("study.json", "study.csv", "study.txt", "study.svg")
RUN_FILES = (
    *("result.json", PRESET, "history.csv", "predictions.csv", "report.txt", MODEL),
    *(f"{plot}.{form}" for plot in PLOTS for form in ("txt", "svg")),
)

File = tuple[str, str | bytes]


@dataclass(frozen=True)
class Destinations:
    """The folder of --out and the file of --save, either of which may be absent."""

    out: Path | None
    save: Path | None
    force: bool

    def check(self, names: Iterable[str] = RUN_FILES) -> None:
        """Raise InputError unless `save`, and these files in `out`, can be written."""
        files = [self.out / name for name in names] if self.out else []
        if self.save:
            taken = [path for path in (self.out, *files) if path and path.name != MODEL]
            if self.save.absolute() in map(Path.absolute, taken):
                raise InputError(f"--out writes {self.save} too. Give --save another name.")
            check_writable(self.save, self.force)
            folder = self.save.absolute().parent
            if not folder.is_dir() and not (self.out and folder == self.out.absolute()):
                raise InputError(f"Cannot write {self.save}: its folder does not exist. Make it.")
        for path in files:
            check_writable(path, self.force)

    def check_loaded(self, prepared: PreparedExperiment) -> None:
        """Make the checks that need the loaded experiment."""
        if self.save and not can_save(prepared.settings):
            raise cannot_save(prepared.settings)
        study = STUDY_FILES if prepared.experiment.section("study") else ()
        self.check([*study, *self.copy_of_input(prepared.experiment)])
        table = prepared.data_section.get("file", "-")
        in_out = [self.out / name for name in (*RUN_FILES, *study)] if self.out else []
        for path in filter(None, [self.save, *in_out]):
            if path.exists() and file_version(table) and path.samefile(expand_home(table)):
                raise InputError(f"{path} is the table being read. Choose another destination.")

    def copy_of_input(self, experiment: Experiment) -> dict[str, bytes]:
        """Return the file that keeps a piped table, which cannot be read a second time."""
        file = experiment.get("data.file")
        piped = self.out and isinstance(file, str) and file_version(file) is None
        return {INPUT: read_bytes(file)} if piped else {}

    def write_run(self, result: Result, outcome: Outcome, terminal: TerminalStyle) -> None:
        """Write the model, and every file of a run that belongs in `out`."""
        storable = not result.diverged and can_save(result.model.settings)
        # The model is written first, so that a failure to draw cannot lose it.
        for path in {p.absolute() for p in (self.save, self.out and self.out / MODEL) if p}:
            if storable:
                save_model(result.model, result.prepared, path, self.force)
        if self.out:
            written = self.write(result.experiment, _run_files(result, outcome, terminal))
            if self.force:  # remove an earlier run's files that this run lacks
                for name in set(RUN_FILES) - written - ({MODEL} if storable else set()):
                    (self.out / name).unlink(missing_ok=True)

    def write(self, experiment: Experiment, files: Iterable[File]) -> set[str]:
        """Write the files and their preset to `out`, and return their names."""
        assert self.out, "the caller has a folder to write to"
        first: Mapping[str, str | bytes] = self.copy_of_input(experiment)
        if first:
            experiment = Experiment(
                {**experiment.tables, "data": {**experiment.section("data"), "file": INPUT}}
            )
        written = set()
        for name, content in chain(first.items(), [(PRESET, preset_text(experiment))], files):
            write_atomically(self.out / name, content, self.force)
            written.add(name)
        return written


def batch_folders(out: Path | None, presets: Sequence[str]) -> list[Path | None]:
    """Return a distinct folder in `out` for each preset, named after it."""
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


def _run_files(result: Result, outcome: Outcome, terminal: TerminalStyle) -> Iterator[File]:
    from .report.files import plot_files, report_text

    yield "result.json", json_text(outcome.as_json(), indented=True) + "\n"
    yield "history.csv", history_csv(result.run.history)
    if not (result.diverged or isinstance(result, SampledResult)):
        yield "predictions.csv", predictions_csv(result)
    if outcome.study:
        yield from study_files(outcome.study, terminal)
    yield "report.txt", report_text(result, outcome.study, terminal)
    yield from plot_files(result, terminal)


def study_files(study: "StudyResult", terminal: TerminalStyle) -> Iterator[File]:
    """Yield the name and content of each of a study's files."""
    from .report.files import study_plot_files

    yield "study.json", json_text(study.as_json(), indented=True) + "\n"
    yield "study.csv", rows_csv(study.rows)
    yield from study_plot_files(study, terminal)
