"""Every key binding. The footer, the help and the command palette are all made from these.

A binding's description is its label in the footer, and its tooltip is its line in the help and the
palette. Only Ctrl-Z needs Ctrl, Alt or a function key, which tmux and some terminals intercept.
"""

from textual.binding import Binding

from fitscope.presets.view_section import TABS

_NUDGE, _STEP, _THRESHOLD = map(Binding.Group, ("nudge", "step", "threshold"))
_UNITS, _LAYERS = map(Binding.Group, ("units", "layers"))
_EPSILON = Binding.Group("epsilon")
_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}

# FieldList
FORM = (
    Binding("up", "cursor_up", tooltip="Go to the previous setting"),
    Binding("down", "cursor_down", tooltip="Go to the next setting"),
    Binding("left,shift+left", "nudge(-1)", "nudge", tooltip="Nudge it down", group=_NUDGE),
    Binding("right,shift+right", "nudge(1)", "nudge", tooltip="Nudge it up", group=_NUDGE),
    Binding("enter", "select", "edit", tooltip="Type an exact value, or pick from a list"),
    Binding("backspace,delete", "reset", tooltip="Restore the setting's default"),
    Binding("tab,shift+tab,f,escape", "leave", "plots", tooltip="Go back to the plots"),
    Binding("shift+up", "move(-3)"),
    Binding("shift+down", "move(3)"),
    Binding("home", "screen.jump(0)"),
    Binding("end", "screen.jump(1)"),
)

# PlotArea
PLOT = (
    Binding(
        "enter",
        "activate('start')",
        "start here",
        tooltip="On the surface, start from here; on an image, draw on it",
    ),
    Binding("escape", "hide_cursor", "done", tooltip="Hide the cursor"),
    Binding(
        "backspace,delete", "activate('remove')", tooltip="Remove a point, or clear the drawing"
    ),
    *(Binding(key, f"move({x}, {y})") for key, (x, y) in _ARROWS.items()),
    *(Binding(f"shift+{key}", f"move({5 * x}, {3 * y})") for key, (x, y) in _ARROWS.items()),
    Binding("pageup", "move(0, -10)"),
    Binding("pagedown", "move(0, 10)"),
)

# Workspace
VIEW = (
    *(
        Binding(str(key), f"show_tab('{tab}')", tooltip=f"{tab.title()} view")
        for key, tab in enumerate(TABS, 1)
    ),
    Binding("z", "zoom", "zoom", tooltip="Fill the screen with each picture in turn"),
    Binding("v", "pick_pane", "pictures", tooltip="Choose from every picture"),
    Binding("w", "pick_overlay", "overlays", tooltip="Draw more on the fit, such as residuals"),
    Binding("h", "next_point_style", "hide points", tooltip="Hide the points, or shrink them"),
    Binding("S", "side_by_side", "side by side", tooltip="Put the other runs beside this one"),
    Binding("escape", "leave_zoom", tooltip="Leave zoom"),
    Binding("x", "pick_axes", "axes", tooltip="Choose the axes of the fit or the surface"),
    Binding("l", "toggle_log_loss", tooltip="Draw the loss on a log or a linear scale"),
    Binding("j", "toggle_objective", tooltip="Draw the solver's objective, or the loss"),
    Binding("k", "pin", "pin", tooltip="Pin this run, to compare others with it"),
    Binding("K", "clear_pins", tooltip="Clear the pinned and previous runs"),
)
POINTS = (
    Binding(
        "a",
        "at_cursor('add')",
        "add",
        tooltip="Add a point (or drag, to paint many); on images, draw",
    ),
    Binding(
        "d", "at_cursor('remove')", "remove", tooltip="Remove the nearest point (or right-drag)"
    ),
    Binding("t", "at_cursor('relabel')", "relabel", tooltip="Relabel the nearest point"),
    Binding("b", "next_class", "class", tooltip="Change the class that is added"),
)
ATTACK = (
    Binding("A", "attack", "attack", tooltip="Attack the point under the cursor, or an image"),
    Binding("[", "nudge_epsilon(-1)", "epsilon", tooltip="In an attack, lower ε", group=_EPSILON),
    Binding("]", "nudge_epsilon(1)", "epsilon", tooltip="In an attack, raise ε", group=_EPSILON),
    Binding("L", "next_norm", "norm", tooltip="Change the attack's norm: L∞, L2 or L1"),
    Binding("escape", "leave_attack", "done", tooltip="Leave the attack"),
)
NETWORK = (
    Binding(
        "(",
        "change_units(-1)",
        "units",
        tooltip="Remove a unit from the chosen layer",
        group=_UNITS,
    ),
    Binding(
        ")", "change_units(1)", "units", tooltip="Add a unit to the chosen layer", group=_UNITS
    ),
    Binding("{", "change_layers(-1)", "layers", tooltip="Remove the chosen layer", group=_LAYERS),
    Binding(
        "}", "change_layers(1)", "layers", tooltip="Add a layer after the chosen one", group=_LAYERS
    ),
    Binding("I", "pick_inputs", "inputs", tooltip="Switch the network's inputs on and off"),
    Binding("escape", "clear_choice", "done", tooltip="Choose no neuron or edge"),
)
OPEN_FORM = Binding("tab,shift+tab,f", "focus_form", "settings", tooltip="Go to the settings")
CANCEL_STUDY = Binding("escape", "cancel_study", tooltip="Cancel the study")

# MainScreen
RUN = (
    # One label for both, or the footer would be rebuilt at the start and the end of every run.
    Binding("space", "toggle_pause", "play/pause", tooltip="Pause, go on, or play again"),
    Binding("comma", "step(-1)", "step", tooltip="Step back", group=_STEP),
    Binding(".", "step(1)", "step", tooltip="Step forward", group=_STEP),
    Binding("<", "scrub(-1)", tooltip="Scrub back along the timeline"),
    Binding(">", "scrub(1)", tooltip="Scrub forward along the timeline"),
    Binding("0,home", "jump(0)", tooltip="Go to the start"),
    Binding("9,end", "jump(1)", tooltip="Go to the end"),
    Binding("r", "restart", "restart", tooltip="Restart"),
    Binding("R", "reseed", tooltip="Restart with a new seed"),
    Binding("+,=", "change_speed(1)", tooltip="Faster"),
    Binding("-", "change_speed(-1)", tooltip="Slower"),
    Binding("i", "show_details", tooltip="Read the messages and warnings in full"),
)
EXPERIMENT = (
    Binding("p", "pick_preset", "presets", tooltip="Open a preset"),
    Binding("o", "pick_table", "open a table", tooltip="Open a table of your own"),
    Binding("s", "pick_study", "studies", tooltip="Run a study"),
    Binding("enter", "continue_study"),
    Binding("m", "apply_remedy", tooltip="Apply the diagnosis's remedy, or a search's winner"),
    Binding("[", "threshold(-1)", "threshold", tooltip="Lower the threshold", group=_THRESHOLD),
    Binding("]", "threshold(1)", "threshold", tooltip="Raise the threshold", group=_THRESHOLD),
    Binding("u", "undo", "undo", tooltip="Undo the last change"),
)
LESSONS = (
    Binding("g", "pick_lesson", "lessons", tooltip="Open a guided lesson, or leave this one"),
    Binding("n", "next_step", tooltip="Reveal the answer, go on, or come back to the lesson"),
    Binding("N", "previous_step", tooltip="Go to the lesson's previous step"),
)
EXPORT = (
    Binding("c", "copy_command", "copy", tooltip="Copy this state as a command"),
    Binding("e", "export", "save", tooltip="Save a figure, a preset, the model or a script"),
)

# FitscopeApp
APP = (
    Binding("T", "toggle_theme", tooltip="Switch between the dark and the light theme"),
    Binding(":,ctrl+p", "command_palette", "commands", tooltip="Search every command"),
    Binding("?", "help", "help", tooltip="Help"),
    Binding("ctrl+z", "suspend_process", tooltip="Suspend, until the shell's fg", priority=True),
    Binding("q", "confirm_quit", "quit", tooltip="Quit"),
    Binding("ctrl+c", "quit", priority=True),
)

HELP_SECTIONS = {
    "Settings": (OPEN_FORM, *FORM),
    "Run": RUN,
    "Experiment": (*EXPERIMENT, CANCEL_STUDY),
    "View": VIEW,
    "At the cursor, which the arrows or a click place": (*POINTS, *PLOT),
    "Evasion attack": ATTACK,
    "Lessons": LESSONS,
    "Export": EXPORT,
    "App": APP,
}
