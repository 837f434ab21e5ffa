"""All that thinks. Nothing here draws or prints."""
