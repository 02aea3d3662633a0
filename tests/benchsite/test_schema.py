"""A new database gets its tables in one step, and they are those that the migrations give."""

import json

import pytest

from tests.stack.portal import Portal

pytestmark = pytest.mark.stack
# Each table's parts, in any order, and its count of rows.
TABLES = """
import json
from django.apps import apps
from django.db import connection
look, cursor, tables = connection.introspection, connection.cursor(), {}
named = {it.name for m in apps.get_models() for it in (*m._meta.indexes, *m._meta.constraints)}
for table in look.table_names():
    if connection.vendor == "sqlite":
        cursor.execute("SELECT sql FROM sqlite_master WHERE tbl_name = %s AND sql > ''", [table])
        parts = [
            part
            for (sql,) in cursor.fetchall()
            for part in (sql.partition("(")[2][:-1].split(", ") if "TABLE" in sql else [sql])
        ]
    else:
        # Django names a column's own constraint by how it came about, and finds it by its column.
        rules = look.get_constraints(cursor, table).items()
        parts = [(name in named and name, rule) for name, rule in rules]
        parts += look.get_table_description(cursor, table)
    cursor.execute(f"SELECT COUNT(*) FROM {table}")
    tables[table] = [sorted(map(str, parts)), cursor.fetchone()]
print(json.dumps(tables))
"""
CUT_SHORT = """
import os
from django.db.migrations.executor import MigrationExecutor
from benchsite import schema
MigrationExecutor.record_migration = lambda *_: os._exit(0)
schema.upgrade()
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_portal(request, tmp_path_factory):
    def make():
        postgres = request.param == "postgresql" and request.getfixturevalue("postgres")
        env = {"DATABASE_URL": postgres.new_database()} if postgres else {}
        return Portal(tmp_path_factory.mktemp("portal"), env=env)

    return make


def test_a_first_start_ends_as_the_migrations_do_even_if_one_was_cut_short(empty_portal):
    migrated, started = empty_portal(), empty_portal()
    migrated.run("migrate")
    started.shell(CUT_SHORT)
    started.run("prepare")
    expected, found = (json.loads(each.shell(TABLES)) for each in (migrated, started))
    assert found == expected
