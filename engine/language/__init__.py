"""Tokens, numbers, dates and value matching, for both agents."""
