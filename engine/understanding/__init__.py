"""One reader of people's words for any table: finders propose, and an encoder judges."""
