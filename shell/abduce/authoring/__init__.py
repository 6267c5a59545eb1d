"""Tools for people who write knowledge bases."""
