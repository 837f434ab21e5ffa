"""The workbench for policies that met a simulated user."""
