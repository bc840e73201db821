"""The types of what Millrace hands to a Python task. A task needs them only for its type hints."""

from .context import Context, ContextError, Interval, Later, Publication, Signal, Skip, Spot, Update

__all__ = ["Context", "ContextError", "Interval", "Later", "Publication", "Signal", "Skip", "Spot", "Update"]
