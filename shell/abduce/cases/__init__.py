"""Answers by name, as programs and case files give them, and the claims that people ask about."""
