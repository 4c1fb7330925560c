"""The keys of the [view] section, which choose what the app and a figure show."""

from typing import Any

from fitscope.solvers.common.errors import InputError, unknown
from fitscope.solvers.common.parameters import Parameter, Section, read_section

TABS = ("fit", "surface", "model", "metrics", "study", "explain", "data")
PANES = {
    "fit": "The data, with the model's curve or decision regions; or images with predictions",
    "attack": "An evasion attack on one point or image, and the rows that flip within ε",
    "loss": "The training and validation loss at each step",
    "scores": "The main scores, beside a baseline's",
    "surface": "The objective over two weights, with the optimizer's path",
    "profile": "The objective along one weight, with its tangent and the steps",
    "norms": "The unit balls of the L1, L2 and L∞ norms",
    "model": "The weights, network, tree, members, support vectors, densities or neighbours",
    "neuron": "A network's chosen neuron or edge, enlarged, with its numbers",
    "gradients": "The size of the gradient in each layer of a network",
    "hidden": "The rows as a network's hidden layer sees them",
    "weight-images": "A linear model's or a first layer's weights, drawn as images",
    "drawing": "An image to draw on, with the model's probabilities for it",
    "metrics": "Every score, and the confusion matrix",
    "roc": "The ROC curve",
    "precision-recall": "Precision against recall",
    "residuals": "The residuals against the predictions",
    "loss-function": "The loss of one row, with the training rows placed on it",
    "study": "The study's plot",
    "study-fits": "A bias-variance study's fits to many samples",
    "study-attack": "What an attack does: the inputs or rows that it changes, or what it learns",
    "study-table": "The study's table",
    "explain": "The objective, the update rule and the last step in numbers",
    "data": "The columns, each with a summary",
    "histogram": "The chosen column's histogram",
    "relation": "The chosen column against the target",
    "rows": "The table's rows",
    "mean-images": "The mean image of each class",
}
TAB_OF_PANE = {
    pane: tab
    for tab, panes in {
        "fit": "fit attack loss scores drawing",
        "surface": "surface profile norms",
        "model": "model neuron gradients hidden weight-images",
        "metrics": "metrics roc precision-recall residuals loss-function",
        "study": "study study-fits study-attack study-table",
        "explain": "explain",
        "data": "data histogram relation rows mean-images",
    }.items()
    for pane in panes.split()
}
OVERLAYS = {
    "residuals": "A segment from each training row to the curve",
    "history": "The model at earlier steps",
    "probabilities": "Labelled contours of the predicted probability",
    "band": "The 95% confidence band of a linear model's curve",
    "truth": "The function that generated the data",
}
POINTS = ("auto", "markers", "dots", "hidden")
MAX_COMPARED = 4

VIEW = (
    Parameter("tab", "choice", "fit", "The view that the app opens on.", words=TABS),
    Parameter(
        "pane",
        "choice",
        "auto",
        "The main picture, which also picks the view.",
        words=("auto", *PANES),
    ),
    Parameter("zoom", "bool", False, "Fill the screen with the main picture."),
    Parameter("axes", "texts", (), "The one or two columns that the fit is drawn over."),
    Parameter("weights", "texts", (), "The weights that the surface or the profile spans."),
    Parameter("log_loss", "bool", False, "Draw the loss on a log scale."),
    Parameter("points", "choice", "auto", "How the fit draws the rows.", words=POINTS),
    Parameter("overlays", "texts", (), f"More to draw on the fit: {', '.join(OVERLAYS)}."),
    Parameter(
        "select",
        "floats",
        (),
        "The chosen member, support vector, column or row, from 0; or a node's branches.",
        low=0,
    ),
    Parameter("query", "floats", (), "The point on the fit to attack, or to show neighbours of."),
    Parameter(
        "compare",
        "tables",
        (),
        f"Up to {MAX_COMPARED} runs side by side: each has a label and the keys that it changes.",
    ),
)


def read_view(given: Section) -> dict[str, Any]:
    """Check the section, and fill in its defaults."""
    view = read_section("view", VIEW, given)
    if own_tab := TAB_OF_PANE.get(view["pane"]):
        # A pane of the fit's tab may lead another tab too, as the fit may lead the Model view.
        is_shared = own_tab == "fit" and view["tab"] not in ("study", "data")
        view["tab"] = view["tab"] if is_shared else own_tab
    view["overlays"] = tuple(name.lower() for name in view["overlays"])
    for name in view["overlays"]:
        if name not in OVERLAYS:
            raise unknown("overlay", name, OVERLAYS)
    if any(index % 1 for index in view["select"]):
        raise InputError("view.select takes whole numbers, such as [0, 1].")
    view["select"] = tuple(map(int, view["select"]))
    if len(view["query"]) > 2:
        raise InputError("view.query takes one number for each axis of the fit, such as [0.5, 1].")
    if len(view["compare"]) > MAX_COMPARED:
        raise InputError(
            f"view.compare has {len(view['compare'])} runs. Give it at most {MAX_COMPARED}."
        )
    return view
