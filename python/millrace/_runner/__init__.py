"""Python's end of the wire. Nothing here is for a task to import."""
