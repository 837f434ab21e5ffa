"""POMDP models, the Perseus solver and the .pomdp format. Knows nothing of dialog."""
