"""Print the figures that the project is judged by: accuracy, the solver's speed, and every call's time."""

from bench import accuracy, solver_speed
from bench.timings.__main__ import arguments, print_timings

options = arguments(__doc__)
accuracy.main([])
solver_speed.main([])
print()
print_timings(options)
