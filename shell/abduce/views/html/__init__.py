"""Draws views as HTML, for reports, notebooks and the web."""
