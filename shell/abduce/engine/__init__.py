"""Finds the beliefs that follow from the answers. It does no input or output."""
