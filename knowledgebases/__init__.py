"""The bundled knowledge bases, as package data."""
