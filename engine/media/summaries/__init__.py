"""The mappings from master states and beliefs to summary ones."""
