"""The mathematics: arrays in, arrays out. Images are float32 stacks of shape (n, rows, cols)."""

from solver.estimator import RDLRR

__all__ = ["RDLRR"]
