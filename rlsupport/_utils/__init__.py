"""Validation, array types, random streams, atomic writes and cancellation."""
