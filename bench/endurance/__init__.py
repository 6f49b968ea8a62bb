"""Real servers under kills, crowds, long use and fuzzing. tests/production runs each part briefly."""
