"""Workbooks, which hold tables of cases and decision tables alike."""
