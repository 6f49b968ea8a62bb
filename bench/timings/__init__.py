"""Times everything that users call: `python -m bench.timings`."""
