"""Simulated users, error models and the episodes that they play."""
