"""Chooses the next question: what could still change, and what that needs."""
