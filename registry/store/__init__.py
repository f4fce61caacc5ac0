"""The database: SQLite or PostgreSQL, through SQLAlchemy Core."""

from registry.store.database import Store

__all__ = ["Store"]
