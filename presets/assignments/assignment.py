"""A preset with an [assignment] section: which keys it fixes, and what a run must achieve."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import read_section
from fitscope.solvers.core.resolution import DEFAULT_MODEL
from fitscope.solvers.core.settings import SECTIONS

from ..data.datasets import DATASETS
from ..data.loading import DEFAULT_DATASET
from ..expectations import CheckResult, Expectation, check_study_kind, read_expectation
from ..experiment import Experiment
from ..preparation import PreparedExperiment
from ..setting_keys import is_within
from .effective import experiment_of, general_values, normalized, solver_values, stated_keys
from .free_keys import ALWAYS_FREE, check_free, covers, fixed_inside
from .keys import ASSIGNMENT

_EXAMPLES = {
    "task": 'task = "Reach 90% on the spirals."',
    "free": 'free = ["model", "features.degree"]',
    "expect": 'expect = ["validation.accuracy>=0.9"]',
}
_CHOICES = ("data.name", "model.name", "regularizer.name", "optimizer.name", "model.base.name")


@dataclass(frozen=True)
class Assignment:
    """One copy of an assignment, the teacher's or a student's. Get one from `assignment_in`."""

    experiment: Experiment
    """The preset as it is handed out, with its [assignment] section."""
    task: str
    free: tuple[str, ...]
    expectations: tuple[Expectation, ...]
    seconds: float
    memory: int
    """In MB."""
    student_seed: int | None = None

    @property
    def needs_study(self) -> bool:
        return any(expectation.needs_study for expectation in self.expectations)

    def is_free(self, key: str) -> bool:
        return covers(self.free, key)

    def is_fixed(self, key: str) -> bool:
        return not (self.is_free(key) or self._is_ignored(key))

    def _is_ignored(self, key: str) -> bool:
        """Return whether a key has no bearing on what is graded."""
        unchecked = () if self.needs_study else ("study", "attack")
        return key.partition(".")[0] in (*ALWAYS_FREE, "assignment", *unchecked)

    def awaits_grading(self, expectation: Expectation) -> bool:
        """Return whether a check is of test rows, and this copy has none."""
        if "test" not in expectation.name.split(".")[:2] or expectation.origin == "setting":
            return False
        values = general_values(self.experiment)
        return not (values.get("data.test") or values["data.test_file"])

    def submission(self, experiment: Experiment) -> Experiment:
        """Return the least that a student can hand in: the free keys, under the title."""
        title = self.experiment.title or "Submission"
        return experiment_of({"title": title} | self._free_keys(experiment))

    def whole_submission(self, experiment: Experiment) -> Experiment:
        """Return a submission that also opens as this assignment, with the student's settings."""
        graded, own = self.graded(experiment), self.experiment
        dropped = stated_keys(own.tables).keys() - stated_keys(graded.tables).keys()
        sections = {key.partition(".")[0] for key in dropped if self.is_fixed(key)}
        handout = {name: own.section(name) for name in SECTIONS if name in sections}
        section = {**own.section("assignment"), **({"handout": handout} if handout else {})}
        title = own.title or "Submission"
        return Experiment({"title": title, **graded.tables, "assignment": section})

    def graded(self, experiment: Experiment) -> Experiment:
        """Return what is run for an experiment: its free keys, and this copy's fixed ones.

        A free choice, such as another model, drops the fixed keys that it does not take.
        """
        own, chosen = stated_keys(self.experiment.tables), self._free_keys(experiment)
        fixed = {key: value for key, value in own.items() if not self.is_free(key)}
        for key in filter(self.is_free, _CHOICES):
            fixed = self._after_choice(fixed, key, chosen.get(key, self._default(key)))
        return experiment_of(fixed | chosen)

    def completed(self, submission: Experiment) -> Experiment:
        """Return a submission with this copy's value for each fixed key that it omits."""
        stated = {
            k: v for k, v in stated_keys(submission.tables).items() if not self._is_ignored(k)
        }
        filled = stated_keys(self.graded(submission).tables)
        for key in _CHOICES:
            if key in stated and not self.is_free(key):
                filled = self._after_choice(filled, key, stated[key])
        return experiment_of(filled | stated)

    def changed_keys(
        self, experiment: Experiment, loaded: PreparedExperiment | None = None
    ) -> list[str]:
        """Return the fixed keys that take effect with another value than this copy gives them.

        A key that the experiment omits has its default here; see `completed`. No data is loaded.
        With `loaded`, this copy's own rows, a default that depends on them may be written out.
        """
        graded = self.graded(experiment)
        stated, own = stated_keys(experiment.tables), stated_keys(graded.tables)
        suspects = [
            key for key in stated | own if self.is_fixed(key) and stated.get(key) != own.get(key)
        ]
        of_solver = [key for key in suspects if key.partition(".")[0] in SECTIONS]
        general = [key for key in suspects if key not in of_solver]
        changed = _changed_in_general(general, experiment, graded, loaded) if general else []
        if of_solver:
            # The rows are the same on both sides, and a changed data key may be invalid.
            same_rows = {key: experiment.section(key) for key in SECTIONS}
            trial = Experiment({**graded.tables, **same_rows})
            changed += self._changed_in_solver(of_solver, trial, graded, loaded)
        start = stated_keys(self.experiment.tables)
        for key, value in self._free_keys(experiment).items():
            changed += fixed_inside(self.free, key, value) if value != start.get(key) else ()
        return list(dict.fromkeys(changed))

    def overridden_keys(self, preset: Experiment) -> list[str]:
        """Return the fixed keys in which flags have made this copy differ from its preset."""
        if "assignment" not in preset.tables:
            return []
        changed = replace(self, experiment=preset).changed_keys(self.experiment)
        # A teacher tries these out, and no submission fails for them.
        teachers = ("seed", "data.test_file", *["data.test"] * ("data.test_file" in changed))
        return [key for key in changed if key not in teachers]

    def check(
        self, result: Mapping[str, Any], study: Mapping[str, Any] | None
    ) -> list[CheckResult]:
        """Evaluate each expectation on a run's JSON and its study's."""
        return [each.evaluate({**result, "study": study}) for each in self.expectations]

    def rejects_status(self, status: str) -> bool:
        """A run that diverged fails whatever its checks say, unless one asks for just that."""
        is_asked = any(e.name == "status" and e.bound == status for e in self.expectations)
        return status == "diverged" and not is_asked

    def _free_keys(self, experiment: Experiment) -> dict[str, Any]:
        stated = stated_keys(experiment.tables)
        return {k: v for k, v in stated.items() if self.is_free(k) and not self._is_ignored(k)}

    def _after_choice(self, keys: dict[str, Any], key: str, choice: Any) -> dict[str, Any]:
        """Drop those of this copy's keys that another model, optimizer or the like lacks."""
        before = stated_keys(self.experiment.tables).get(key, self._default(key))
        if normalized(choice) == normalized(before):
            return keys
        with suppress(InputError):  # an unknown name is refused when it is run
            kept = stated_keys(experiment_of(keys).with_values({key: normalized(choice)}).tables)
            return {name: value for name, value in keys.items() if name in kept}
        return keys

    def _likely_classes(self) -> tuple[int, ...]:
        """List the numbers of classes to resolve the settings for, since the rows are unknown."""
        data = general_values(self.experiment)
        dataset = DATASETS.get(str(data.get("data.name")))
        task = (
            dataset.task if dataset and data.get("data.task") == "auto" else data.get("data.task")
        )
        return (0, 2, 3) if task == "regression" else (2, 3, 0)

    def _default(self, key: str) -> str:
        if key == "model.name":
            return DEFAULT_MODEL["classification" if self._likely_classes()[0] else "regression"]
        if key == "data.name":
            return "" if self.experiment.get("data.file") else DEFAULT_DATASET
        return {"regularizer.name": "none", "optimizer.name": "auto"}.get(key, "tree")

    def _changed_in_solver(
        self,
        suspects: Sequence[str],
        experiment: Experiment,
        graded: Experiment,
        loaded: PreparedExperiment | None,
    ) -> list[str]:
        counts = (loaded.source.data.n_classes,) if loaded else self._likely_classes()
        streamed_rows = loaded.sizes["train"] if loaded and loaded.source.streamed else 0
        wanted = None
        for n_classes in counts:
            wanted = wanted or solver_values(graded, n_classes, streamed_rows)
            if wanted and (found := solver_values(experiment, n_classes, streamed_rows)):
                return self._differing(suspects, found, wanted)
        # One side cannot run, so each key is taken as it is written.
        stated = stated_keys(experiment.tables)
        wanted = (wanted or {}) | stated_keys(graded.tables)
        return [
            key for key in suspects if normalized(stated.get(key)) != normalized(wanted.get(key))
        ]

    def _differing(
        self, suspects: Sequence[str], found: Mapping[str, Any], wanted: Mapping[str, Any]
    ) -> list[str]:
        fixed = (key for key in {**found, **wanted} if not self.is_free(key))
        differing = [k for k in fixed if normalized(found.get(k)) != normalized(wanted.get(k))]
        # A key may matter only through the defaults that it gives to others.
        changed = [key for key in suspects if key in differing] or [*suspects] * bool(differing)
        return _without_consequences(changed, found)


def assignment_in(experiment: Experiment) -> Assignment | None:
    """Return a preset's assignment, or None if it has none. InputError is raised for a bad one."""
    if "assignment" not in experiment.tables:
        return None
    section = read_section("assignment", ASSIGNMENT, experiment.section("assignment"))
    section["task"] = " ".join(section["task"].split())
    if isinstance(one := experiment.get("assignment.expect"), str) and "[" in one:
        section["expect"] = (one,)  # its commas are those of a list, as in model.hidden==[8, 8]
    for key, example in _EXAMPLES.items():
        if not section[key] and (key != "free" or experiment.get("assignment.free") is None):
            raise InputError(f"The assignment has no {key}. Add to [assignment]: {example}")
    check_free(section["free"])
    source = "assignment.expect"
    expectations = tuple(read_expectation(text, source) for text in section["expect"])
    for expectation in expectations:
        if expectation.needs_study:
            check_study_kind(expectation, experiment.study_kind, source)
    if "study" in section["free"] and experiment.study_kind in ATTACKS:
        raise InputError(
            "A free study would let a student attack another model than the one handed in. "
            "Remove study from assignment.free, or name single keys of it."
        )
    handout = {name: table for name, table in section["handout"].items() if name in SECTIONS}
    experiment = Experiment({**experiment.tables, **handout})
    seed = None if section["student_seed"] == "any" else section["student_seed"]
    limits = section["seconds"], section["memory"]
    return Assignment(experiment, section["task"], section["free"], expectations, *limits, seed)


def _changed_in_general(
    suspects: Sequence[str],
    experiment: Experiment,
    graded: Experiment,
    loaded: PreparedExperiment | None,
) -> list[str]:
    found, wanted = general_values(experiment), general_values(graded)
    inferred = general_values(loaded.resolved()) if loaded else {}
    changed = [
        key
        for key in suspects
        if normalized(found.get(key)) != normalized(wanted.get(key))
        and (key not in inferred or normalized(found.get(key)) != normalized(inferred[key]))
    ]
    return _without_consequences(changed, stated_keys(experiment.tables))


def _without_consequences(changed: list[str], present: Mapping[str, Any]) -> list[str]:
    """Leave out the keys that only went with a changed choice, such as the last model's."""
    sections = [key.rpartition(".")[0] for key in changed if key in (*_CHOICES, "data.file")]
    kept = [k for k in changed if k in present or not any(is_within(k, s) for s in sections)]
    return kept or changed
