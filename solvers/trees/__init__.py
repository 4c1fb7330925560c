"""Decision trees, and the one builder that the ensembles share."""

from .specs import SPECS

__all__ = ["SPECS"]
