"""Tables and queries: one code path for SQLite and PostgreSQL."""
