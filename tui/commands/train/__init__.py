"""The subcommands of `dqchat train`."""
