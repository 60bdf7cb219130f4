"""Readers of the files that hold texts: Parquet, JSON Lines, CSV, TSV and plain text, gzipped or not."""

from tersely.records.files import read_records
from tersely.records.record import Record, Unreadable, find_field

__all__ = ["Record", "Unreadable", "find_field", "read_records"]
