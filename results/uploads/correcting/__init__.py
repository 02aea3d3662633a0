"""Putting right how files were read: mappings, options, doubts, typed values, reading again."""
