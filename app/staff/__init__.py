"""The staff list: reading it, planning what it changes, and changing that."""
