"""The finite horizon and the long-run average reward."""

from .average import AverageResult, solve_average
from .horizon import HorizonResult, solve_horizon

__all__ = ["AverageResult", "HorizonResult", "solve_average", "solve_horizon"]
