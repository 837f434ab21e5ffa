"""A domain's table, ready to be searched."""

from dqchat.kb.catalog import Catalog

__all__ = ["Catalog"]
