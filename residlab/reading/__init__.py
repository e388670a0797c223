"""A file, a frame or arrays in; a validated table of predictions out."""

from residlab.reading.assembly import read_table
from residlab.reading.baseline import read_tables

__all__ = ["read_table", "read_tables"]
