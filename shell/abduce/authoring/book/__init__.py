"""The rule book: all that decides a result, on one page, for a reviewer who does not read the syntax."""
