"""The schema, one module for each subject. A change here needs a migration."""

import importlib
import pkgutil

from sqlalchemy import BigInteger, Integer, MetaData, Table, Text

metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})

# PostgreSQL's default collation skips hyphens and dots. Names must sort the same in both databases.
Name = Text().with_variant(Text(collation="C"), "postgresql")
# SQLite numbers rows only for a key declared INTEGER, which there has 64 bits.
Serial = BigInteger().with_variant(Integer(), "sqlite")

# As a table's `info`: its rows are about one registration of their `domain`, and go when it is registered anew.
OF_REGISTRATION = {"of_registration": True}


def all_tables() -> list[Table]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return metadata.sorted_tables
