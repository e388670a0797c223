"""Bytes, frames, arrays and fitted models to a sheet of named columns."""
