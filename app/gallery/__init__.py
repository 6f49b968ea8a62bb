"""Enrol, identify and erase; which model is current; training in the background."""
