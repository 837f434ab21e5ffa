"""Benchmarks, sweeps, workers and tables of results."""
