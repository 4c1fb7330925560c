from ..specs import Spec

SPECS: tuple[Spec, ...] = ()
