"""The `.knowledge/` folder: its format, its reader and its only writer. Does not import Django."""
