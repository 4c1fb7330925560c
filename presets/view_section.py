"""The keys of the [view] section, which choose what the app shows first."""

from fitscope.solvers.common.parameters import Parameter

TABS = ("fit", "surface", "model", "metrics", "study", "explain", "data")
VIEW = (
    Parameter("tab", "choice", "fit", "The view that the app opens on.", words=TABS),
    Parameter("axes", "texts", (), "The one or two columns that the fit is drawn over."),
    Parameter("log_loss", "bool", False, "Draw the loss on a log scale."),
)
