"""Simulated users, error models and the episodes that they play. Importing it registers the environments."""

import gymnasium

gymnasium.register("dqchat/Hotel-v0", f"{__name__}.environment:HotelEnv")
gymnasium.register("dqchat/Table-v0", f"{__name__}.environment:DialogEnv")
