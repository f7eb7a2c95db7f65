"""Stored pickles of `SpiderTextEnv` name this module."""


class Turn:
    """What it holds is not used, since the plans follow from the view."""
