"""The one exception that tabmdp raises on purpose."""


class ModelError(ValueError):
    """A model, file or argument is unusable. The message names the cause."""
