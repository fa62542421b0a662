class ModelError(RuntimeError):
    """A model is missing, damaged or mismatched. The message names the fix."""
