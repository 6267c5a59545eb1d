"""The syntax of .kb files, as package data."""
