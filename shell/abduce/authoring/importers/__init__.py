"""Turns the files of other tools into .kb text. Each module has `to_kb(source)`."""
