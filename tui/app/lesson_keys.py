"""The letters that answer a lesson's question. They take priority while a step has choices."""

from textual.binding import Binding

from fitscope.presets.lessons.step import LETTERS

_HELP = "With b, c and d: answer a question, or read that choice's feedback"

# MainScreen
ANSWERS = tuple(
    Binding(letter, f"choose({index})", tooltip="" if index else _HELP, priority=True)
    for index, letter in enumerate(LETTERS)
)
