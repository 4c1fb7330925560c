"""The keys of the preset sections that solvers know nothing about."""

from fitscope.solvers.common.parameters import Parameter

SPLIT = (
    Parameter(
        "validation", "float", 0.2, "Share of rows held out.", low=0, high=0.95, usual=(0, 0.9)
    ),
    Parameter(
        "test",
        "float",
        0.0,
        "Share of rows kept for a final score.",
        low=0,
        high=0.95,
        usual=(0, 0.5),
        advanced=True,
    ),
    Parameter("shuffle", "bool", True, "False holds out the last rows instead.", advanced=True),
)

TABS = ("fit", "surface", "model", "metrics", "study", "explain", "data")
VIEW = (
    Parameter("tab", "choice", "fit", "The view that the app opens on.", words=TABS),
    Parameter("axes", "texts", (), "The one or two columns that the fit is drawn over."),
    Parameter("log_loss", "bool", False, "Draw the loss on a log scale."),
)
