"""Each part of a report, as blocks. A part that the table does not call for has none."""
