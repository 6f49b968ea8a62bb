"""Fits the population prior on lfw/train: `python -m bench.prior`."""
