"""Puts a checked model into another language, from the `.po` file beside its rules."""
