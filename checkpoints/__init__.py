"""Shipped weights and policies, each with its settings and scores."""
