"""Finds what loads but is wrong."""
