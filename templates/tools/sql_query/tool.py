"""Read-only queries on SQLite, PostgreSQL or MySQL."""

import csv
import io
import os
import re
import sqlite3
import time
from pathlib import Path

import sqlalchemy

MAX_ROWS = 200
QUERY_SECONDS = 20
MAX_VALUE_BYTES = 10_000_000
# The drivers that are installed, for a URL that names none.
DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
# A read-only transaction does not stop a function that reads the server's files, ends
# its sessions or connects elsewhere. PostgreSQL marks those volatile, as it does a few
# harmless ones. Functions that are written in SQL stay within the transaction.
UNSAFE_FUNCTIONS = """
    SELECT lower(proname) FROM pg_proc JOIN pg_language ON pg_language.oid = prolang
    WHERE provolatile = 'v'
      AND (NOT lanpltrusted OR pronamespace = 'pg_catalog'::regnamespace)
      AND prorettype NOT IN ('trigger'::regtype, 'tsm_handler'::regtype)
      AND proname !~ '^(random.*|clock_timestamp|gen_random_uuid|pg_.*_size)$'
"""


def query_database(query: str, *, connection_string_env_var: str) -> str:
    # The database itself refuses writes. This check stops a second statement, which
    # could end that transaction, and INTO, with which MySQL writes files.
    query = query.strip().rstrip("; \t\r\n")
    is_query = re.match(r"(?i)[\s(]*(select|with|values)\b", query)
    if query and (not is_query or re.search(r"(?i);|\binto\s+\w*file\b", query)):
        raise ValueError("Only one SELECT, with no semicolon in it, can be run.")

    engine = database_engine(connection_string_env_var)
    with engine.connect() as connection:
        make_read_only(connection)
        if not query:
            return describe_tables(connection)
        refuse_unsafe_functions(connection, query)
        streaming = connection.execution_options(
            stream_results=True, no_parameters=True
        )
        with streaming.exec_driver_sql(query) as result:
            columns, rows = list(result.keys()), result.fetchmany(MAX_ROWS + 1)

    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([columns, *rows[:MAX_ROWS]])
    more = f"[Only the first {MAX_ROWS} rows are shown.]" if rows[MAX_ROWS:] else ""
    return table.getvalue() + more


def database_engine(variable: str) -> sqlalchemy.Engine:
    if not (address := os.getenv(variable)):
        raise LookupError(f"This tool cannot be used, because {variable} is not set.")
    url = sqlalchemy.make_url(address)
    url = url.set(drivername=DRIVERS.get(url.drivername, url.drivername))
    # SQLite would make an empty database of a mistyped name.
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
        raise FileNotFoundError(f"There is no database file {url.database}.")
    is_server = url.get_backend_name() in DRIVERS
    options = {"connect_timeout": QUERY_SECONDS} if is_server else {}
    try:
        return sqlalchemy.create_engine(
            url, poolclass=sqlalchemy.NullPool, connect_args=options
        )
    except ModuleNotFoundError as error:
        raise RuntimeError(f"Install the database's driver, {error.name}.") from error


def make_read_only(connection: sqlalchemy.Connection) -> None:
    execute, milliseconds = connection.exec_driver_sql, QUERY_SECONDS * 1000
    driver = connection.connection.driver_connection
    if isinstance(driver, sqlite3.Connection):
        deadline = time.monotonic() + QUERY_SECONDS
        driver.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        driver.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        execute("PRAGMA query_only = ON")
    elif connection.dialect.name == "postgresql":
        execute("SET TRANSACTION READ ONLY")
        execute(f"SET LOCAL statement_timeout = {milliseconds}")
    elif getattr(connection.dialect, "is_mariadb", False):
        execute(f"SET SESSION max_statement_time = {QUERY_SECONDS}")
        execute("START TRANSACTION READ ONLY")
    elif connection.dialect.name == "mysql":
        execute(f"SET SESSION max_execution_time = {milliseconds}")
        execute("START TRANSACTION READ ONLY")
    else:
        raise ValueError(f"{connection.dialect.name} cannot be opened read-only here.")


def refuse_unsafe_functions(connection: sqlalchemy.Connection, query: str) -> None:
    if connection.dialect.name == "postgresql":
        if 'u&"' in query.lower():
            raise ValueError("Write each name plainly, with no Unicode escapes.")
        unsafe = set(connection.exec_driver_sql(UNSAFE_FUNCTIONS).scalars())
    else:
        unsafe = {"load_file", "load_extension", "sys_eval", "sys_exec"}
    if called := unsafe.intersection(re.findall(r"[a-z_]\w*", query.lower())):
        raise ValueError(f"{min(called)} reaches beyond the tables, so it is refused.")


def describe_tables(connection: sqlalchemy.Connection) -> str:
    inspector = sqlalchemy.inspect(connection)
    lines = []
    for table in inspector.get_table_names() + inspector.get_view_names():
        columns = (f"{c['name']} {c['type']}" for c in inspector.get_columns(table))
        lines.append(f"{table}({', '.join(columns)})")
    return "\n".join(lines) or "The database has no tables."
