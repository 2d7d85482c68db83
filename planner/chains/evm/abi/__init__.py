"""Encodings and standards. Nothing here does I/O."""
