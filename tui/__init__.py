"""All that a person sees: commands, screens and widgets."""
