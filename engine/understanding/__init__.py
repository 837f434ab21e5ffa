"""One reader of people's words for any table: finders propose, an encoder judges, and readings are composed."""
