"""Alembic migrations; `rdlrr serve` applies them."""
