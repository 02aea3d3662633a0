"""The one reader of CSV, TSV, pasted text and XLSX tables."""

from results.parsers.tables.dates import Dates
from results.parsers.tables.finding import find_table, find_tables, tools_table
from results.parsers.tables.numbers import Numbers, Value, is_number, missing_status
from results.parsers.tables.table import Row, Table, fold, is_total, quoted, tidy

__all__ = [
    "Dates",
    "Numbers",
    "Row",
    "Table",
    "Value",
    "find_table",
    "find_tables",
    "fold",
    "is_number",
    "is_total",
    "missing_status",
    "quoted",
    "tidy",
    "tools_table",
]
