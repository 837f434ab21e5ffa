"""Dialog bAbI: its files, its delexicalization and the paper's tables."""
