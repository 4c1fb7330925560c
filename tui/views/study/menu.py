"""What the Study view shows until a study is chosen."""

from fitscope.presets.studies.keys import EVERY_KIND

from ...plots.content import PaneContent, Row
from ...plots.palette import palette
from ...plots.text import width_of
from ...plots.text_layout import BLANK, TextLayout, spaced

INDENT = 18
QUESTIONS = {
    "cv": ("Does the score depend on the split?", "cross-validation"),
    "search": ("Which settings are best?", "svm-grid"),
    "learning-curve": ("Would more rows help?", "learning-curve-overfit"),
    "validation-curve": ("Where does overfitting begin?", "validation-curve"),
    "bias-variance": ("Is the model too rigid, or too flexible?", "bias-variance"),
    "path": ("Which features matter most?", "lasso-path"),
    "compare": ("Which trains fastest, or scores best?", "optimizer-race"),
    "importance": ("Which columns does the model rely on?", "importance"),
    "evasion": ("Can a small change to an input fool the model?", "evasion"),
    "poisoning": ("Can a few bad training rows spoil the model?", "poisoning"),
    "backdoor": ("Can the model be taught a hidden trigger?", "backdoor"),
    "membership": ("Does the model reveal its training rows?", "membership"),
    "extraction": ("Can the model be copied from its answers?", "extraction"),
}
"""For each kind of study, the question that it answers and a preset that shows it."""


def study_menu(layout: TextLayout, height: int) -> PaneContent:
    """List the kinds of study, in as much detail as fits."""
    colours = palette(layout.terminal)
    head = layout.paragraph(
        "A study fits many models. Press s to choose one, or p for a preset.", "bold"
    )

    def entries(n_lines: int) -> list[list[Row]]:
        return [
            layout.labelled(
                (kind, f"bold {colours.accent}".strip()),
                [
                    (question, ""),
                    *[(EVERY_KIND[kind], colours.muted)] * (n_lines > 2),
                    (f"Example: the preset {preset}", colours.muted),
                ][:n_lines],
                INDENT,
            )
            for kind, (question, preset) in QUESTIONS.items()
        ]

    def with_preset(row: Row, preset: str) -> Row:
        example = f"  {preset}".rjust(layout.width - width_of(row))
        fits = width_of(row) + len(example) <= layout.width
        return (*row, (example, colours.muted)) if fits else row

    brief = [
        row
        for (*first, last), (_, preset) in zip(entries(1), QUESTIONS.values(), strict=True)
        for row in (*first, with_preset(last, preset))
    ]
    forms = [spaced([head, *entries(3)]), spaced([head, *entries(2)])]
    forms += [[*head, BLANK, *(row for rows in entries(2) for row in rows)], spaced([head, brief])]
    rows = next((form for form in forms if len(form) <= height), forms[-1])
    return PaneContent("Study", tuple(rows), caption="s: choose a study")
