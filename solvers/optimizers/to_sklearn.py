"""What scikit-learn lacks of the way in which an objective is minimised."""

from ..core.settings import Settings


def defence_caveat(settings: Settings) -> str:
    """A sentence on the defences that an exported estimator loses; empty if there are none."""
    lacking = ["adversarial training"] * settings.is_adversarial
    lacking += ["differential privacy"] * settings.optimizer_spec.private
    if not lacking:
        return ""
    return f"scikit-learn has no {' and no '.join(lacking)}, so this model is undefended."
