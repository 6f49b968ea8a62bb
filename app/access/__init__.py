"""Keys, doors, attempts and locks: who may ask, and who may come in."""
