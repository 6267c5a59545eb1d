"""Turns the files of other tools into .kb text. Each module has `to_kb(source)`."""

# Starts a comment that says what was not kept as it was. `abduce import` repeats these to its user.
NOTE = "# Note: "
