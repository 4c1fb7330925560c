"""Every command with its key. The bindings, the help and the palette all come from here.

No key needs Ctrl, Alt or a function key, which tmux and some terminals keep for themselves.
"""

from typing import NamedTuple

from fitscope.presets.view_section import TABS


class Command(NamedTuple):
    key: str
    action: str
    help: str


COMMANDS = {
    "Run": (
        Command("space", "play", "Pause, go on, or play again"),
        Command(".", "step(1)", "Step forward"),
        Command(",", "step(-1)", "Step back"),
        Command(">", "scrub(1)", "Scrub forward along the timeline"),
        Command("<", "scrub(-1)", "Scrub back along the timeline"),
        Command("0", "jump(0)", "Go to the start"),
        Command("9", "jump(1)", "Go to the end"),
        Command("r", "restart", "Restart"),
        Command("R", "reseed", "Restart with a new seed"),
        Command("+", "speed(1)", "Faster"),
        Command("-", "speed(-1)", "Slower"),
    ),
    "Choose": (
        Command("tab", "form", "Go to the settings, or back to the plots"),
        Command("p", "pick('preset')", "Open a preset"),
        Command("o", "pick('table')", "Open a table of your own"),
        Command("s", "pick('study')", "Run a study"),
        Command("m", "mend", "Apply the diagnosis's remedy, or adopt a search's winner"),
        Command("]", "threshold(1)", "Raise the threshold between two classes"),
        Command("[", "threshold(-1)", "Lower the threshold between two classes"),
        Command("u", "undo", "Undo the last change"),
    ),
    "Look": (
        *(Command(str(n), f"tab('{tab}')", f"{tab.title()} view") for n, tab in enumerate(TABS, 1)),
        Command("z", "zoom", "Fill the screen with each plot in turn"),
        Command("x", "pick('axes')", "Choose the axes of the fit or the surface"),
        Command("l", "log_loss", "Draw the loss on a log or a linear scale"),
        Command("j", "objective", "Draw the solver's objective, or the loss"),
        Command("k", "pin(True)", "Pin this run, to compare others with it"),
        Command("K", "pin(False)", "Clear the pinned and previous runs"),
        Command("T", "light", "Switch between the dark and the light theme"),
        Command("i", "pick('details')", "Read the messages and warnings in full"),
    ),
    "At the cursor, which the arrows or a click place": (
        Command("a", "touch('add')", "Add a point (or click the cursor)"),
        Command("d", "touch('remove')", "Remove the nearest point (or right-click)"),
        Command("t", "touch('relabel')", "Relabel the nearest point"),
        Command("b", "brush", "Change the class that is added"),
        Command("enter", "enter", "On the surface, start from here (or click)"),
        Command("escape", "cancel", "Put the cursor away, leave zoom, or cancel a study"),
    ),
    "Lessons": (
        Command("g", "pick('lesson')", "Open a guided lesson, or leave this one"),
        Command("n", "lesson_step(1)", "Reveal the answer, go on, or come back to the lesson"),
        Command("N", "lesson_step(-1)", "Go to the lesson's previous step"),
    ),
    "Take away": (
        Command("c", "pick('command')", "Copy this state as a command"),
        Command("e", "pick('export')", "Save a preset, the model, a script or a screenshot"),
        Command(":", "pick('palette')", "Search every command"),
        Command("?", "pick('help')", "Help"),
        Command("q", "quit", "Quit"),
    ),
}
FORM_KEYS = (
    ("up down", "Choose a setting"),
    ("left right", "Nudge it"),
    ("enter", "Type an exact value, or pick from a list"),
    ("backspace", "Back to its default"),
)
_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
ACTIONS = {
    **{command.key: command.action for commands in COMMANDS.values() for command in commands},
    **{key: f"move({x}, {y})" for key, (x, y) in _ARROWS.items()},
    **{f"shift+{key}": f"move({5 * x}, {3 * y})" for key, (x, y) in _ARROWS.items()},
    **{"pageup": "move(0, -10)", "pagedown": "move(0, 10)", "home": "jump(0)", "end": "jump(1)"},
    **{"backspace": "clear", "delete": "clear", "f": "form", "shift+tab": "form"},
    **{"=": "speed(1)", "ctrl+p": "pick('palette')", "ctrl+c": "quit"},
}
