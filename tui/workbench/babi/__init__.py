"""The workbench for models of the bAbI tasks."""
