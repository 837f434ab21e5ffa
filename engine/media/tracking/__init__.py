"""The belief update on DSTC2's real speech errors."""
