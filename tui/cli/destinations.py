"""The files of --out, --save and --figure: checked before training, and written after it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from pathlib import Path
from typing import TYPE_CHECKING

from fitscope.presets.data.paths import expand_home
from fitscope.presets.data.readers.file_bytes import file_version, read_bytes
from fitscope.presets.experiment import Experiment
from fitscope.presets.export.csv_text import history_csv, predictions_csv, rows_csv
from fitscope.presets.export.model_file import can_save, cannot_save, save_model
from fitscope.presets.export.writing import check_writable, write_atomically
from fitscope.presets.files import preset_text
from fitscope.presets.preparation import PreparedExperiment, prepare
from fitscope.presets.result import Result, json_text
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.evaluation.metrics import SPECIAL_METRICS

from ..figures.files import HOW_TO_INSTALL, check_figure, has_matplotlib, write_figure
from ..plots.content import TerminalStyle
from .outcome import Outcome
from .scoring import SampledResult

if TYPE_CHECKING:
    from fitscope.presets.studies import Study, StudyResult

    from .report.study import StudyPanes

MODEL, PRESET, INPUT = "model.fitscope", "preset.toml", "input.txt"
PLOTS = (
    "fit",
    "loss",
    "surface",
    "residuals",
    "roc",
    "precision-recall",
    "network",
    "weight-images",
)
FIGURE_FORMATS = ("png", "pdf")  # a plot's .svg is its picture in the terminal
PLOT_FORMATS = ("txt", "svg", *FIGURE_FORMATS)
STUDY_FILES = (
    *("study.json", "study.csv"),
    *(f"{plot}.{form}" for plot in ("study", "study-attack") for form in PLOT_FORMATS),
)
RUN_FILES = (
    *("result.json", PRESET, "history.csv", "predictions.csv", "report.txt", MODEL),
    *(f"{plot}.{form}" for plot in PLOTS for form in PLOT_FORMATS),
)
NO_FIGURES = f"With matplotlib, --out also writes figures as PNG and PDF. {HOW_TO_INSTALL}"
NOT_THE_WINNER = (
    "--save wrote the model of the preset's own settings. For the search's winner, run: "
    "fitscope study search --preset PRESET --save FILE"
)

File = tuple[str, str | bytes]


@dataclass(frozen=True)
class Destinations:
    """The folder of --out and the files of --save and --figure, any of which may be absent."""

    out: Path | None
    save: Path | None
    force: bool
    figure: Path | None = None

    def check(self, names: Iterable[str] = RUN_FILES) -> None:
        """Raise InputError unless `save`, `figure` and these files in `out` can be written."""
        files = [self.out / name for name in names] if self.out else []
        if self.save:
            self._check_file("--save", self.save, files)
        if self.figure:
            check_figure(self.figure)
            if self.save and _is_among(self.figure, [self.save]):
                raise InputError(f"--save writes {self.figure} too. Give --figure another name.")
            self._check_file("--figure", self.figure, files)
        for path in files:
            check_writable(path, self.force)

    def _check_file(self, flag: str, file: Path, in_out: Sequence[Path]) -> None:
        if _is_among(file, [path for path in (self.out, *in_out) if path and path.name != MODEL]):
            raise InputError(f"--out writes {file} too. Give {flag} another name.")
        check_writable(file, self.force)
        folder = file.absolute().parent
        if not folder.is_dir() and not (self.out and folder == self.out.absolute()):
            raise InputError(f"Cannot write {file}: its folder does not exist. Make it.")

    def check_loaded(self, prepared: PreparedExperiment) -> None:
        """Make the checks that need the loaded experiment."""
        if self.save and not can_save(prepared.settings):
            raise cannot_save(prepared.settings)
        study = STUDY_FILES if prepared.experiment.section("study") else ()
        self.check([*study, *self.copy_of_input(prepared.experiment)])
        self.check_table(prepared.experiment, (*RUN_FILES, *study))
        if self.figure:
            from .figures import check_view

            check_view(prepared.experiment)

    def check_study(self, study: "Study") -> None:
        """Make the checks that need the planned study."""
        for settings in study.models if self.save else ():
            if not can_save(settings):
                raise cannot_save(settings)
        self.check(self.copy_of_input(study.experiment))
        self.check_table(study.experiment, STUDY_FILES)

    def check_table(self, experiment: Experiment, names: Iterable[str]) -> None:
        """Raise InputError if a table is `save`, `figure` or one of these files in `out`."""
        tables = [experiment.get(key) or "-" for key in ("data.file", "data.test_file")]
        in_out = [self.out / name for name in names] if self.out else []
        for path, table in product(filter(None, [self.save, self.figure, *in_out]), tables):
            if path.exists() and file_version(table) and path.samefile(expand_home(table)):
                raise InputError(f"{path} is the table being read. Choose another destination.")

    def copy_of_input(self, experiment: Experiment) -> dict[str, bytes]:
        """Return the file that keeps a piped table, which cannot be read a second time."""
        file = experiment.get("data.file")
        piped = self.out and isinstance(file, str) and file_version(file) is None
        return {INPUT: read_bytes(file)} if piped else {}

    def write_run(self, result: Result, outcome: Outcome, terminal: TerminalStyle) -> None:
        """Write the model, every file of a run that belongs in `out`, and the figure."""
        storable = not result.diverged and can_save(result.model.settings)
        # The model is written first, so that a failure to draw cannot lose it.
        for path in {p.absolute() for p in (self.save, self.out and self.out / MODEL) if p}:
            if storable:
                save_model(result.model, result.prepared, path, self.force)
        if self.save and storable and (study := outcome.study) and study.kind == "search":
            outcome.study = replace(study, warnings=(*study.warnings, NOT_THE_WINNER))
        if self.out:
            written = self.write(_preset_of(result), _run_files(result, outcome, terminal))
            if self.force:  # remove an earlier run's files that this run lacks
                names = {*RUN_FILES, *(STUDY_FILES if outcome.study else ())}
                for name in names - written - ({MODEL} if storable else set()):
                    (self.out / name).unlink(missing_ok=True)
        if self.figure:
            from .figures import run_figure

            if content := run_figure(result, outcome.study):
                write_figure(self.figure, content, self.force)
                outcome.has_figure = True

    def write_winner(self, search: "StudyResult", experiment: Experiment) -> None:
        """Save a search's refitted model, with the way in which its own keys read the table."""
        assert self.save, "the caller has a file to write to"
        assert search.model, "the search has refitted its winner"
        prepared = prepare(experiment.with_values(search.winner or {}))
        if prepared.train.columns != search.model.preprocessor.columns:
            raise InputError("The table changed during the search, so no model was saved.")
        save_model(search.model, prepared, self.save, self.force)

    def write_study(
        self, study: "StudyResult", experiment: Experiment, terminal: TerminalStyle, hurry: bool
    ) -> None:
        """Write a study's files to `out`, without figures if in a hurry, and the figure."""
        if not (self.out or self.figure):
            return
        panes = _panes_of(study, experiment)
        if self.out:
            files = chain(study_files(panes, terminal), () if hurry else _figures(None, panes))
            written = self.write(experiment, files)
            for name in set(STUDY_FILES) - written if self.force else ():
                (self.out / name).unlink(missing_ok=True)
        if self.figure:
            from .figures import study_figure

            write_figure(self.figure, study_figure(panes), self.force)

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


def _preset_of(result: Result) -> Experiment:
    """Return the resolved experiment, unless compared runs must each find their own defaults."""
    if not result.prepared.view["compare"]:
        return result.experiment
    given, file = result.prepared.experiment, result.experiment.get("data.file")
    data = {**given.section("data"), **({"file": file} if file else {})}
    return Experiment({**given.tables, "data": data})


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    return os.path.realpath(path) in map(os.path.realpath, others)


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
    study = _panes_of(outcome.study, result.experiment) if outcome.study else None
    if study:
        yield from study_files(study, terminal)
    yield "report.txt", report_text(result, outcome.study, terminal)
    yield from plot_files(result, terminal)
    if not outcome.interrupted:  # Ctrl-C does not wait for matplotlib
        yield from _figures(result, study)


def _panes_of(study: "StudyResult", experiment: Experiment) -> "StudyPanes":
    from .report.study import StudyPanes

    return StudyPanes(study, experiment)


def _figures(result: Result | None, study: "StudyPanes | None") -> Iterator[File]:
    if has_matplotlib():
        from .figures import named_figures, plot_figures, study_figure

        if result:
            yield from plot_figures(result, FIGURE_FORMATS)
        if study:
            for pane in study.plots:
                yield from named_figures(pane, study_figure(study, pane), FIGURE_FORMATS)


def study_files(study: "StudyPanes", terminal: TerminalStyle) -> Iterator[File]:
    """Yield the name and content of each of a study's files."""
    from .report.files import study_plot_files

    yield "study.json", json_text(study.result.as_json(), indented=True) + "\n"
    yield "study.csv", _study_csv(study.result)
    yield from study_plot_files(study, terminal)


def _study_csv(study: "StudyResult") -> str:
    """Write the scores that few targets have last, so that released columns keep their places."""
    keys = dict.fromkeys(key for row in study.rows for key in row)
    ordered = sorted(keys, key=lambda key: key.partition(".")[2] in SPECIAL_METRICS)
    return rows_csv({key: row.get(key) for key in ordered} for row in study.rows)
