"""From text to an n-best list of frame graphs (§2), in two trained stochastic steps.

text → units → concept tags (step 1) → the acts that place them in frames (step 2) → graphs
"""

from dqchat.engine.media.understanding.decoder import Understanding, load_understanding

__all__ = ["Understanding", "load_understanding"]
