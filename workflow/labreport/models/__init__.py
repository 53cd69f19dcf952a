"""The curves that can be fitted. Choosing one loads no numerical library; `fit.solver` fits it."""

from labreport.models.choice import choose
from labreport.models.model import Model, Quantity

__all__ = ["Model", "Quantity", "choose"]
