"""The workbench for readers of requests over tables."""
