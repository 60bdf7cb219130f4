"""What a run tells its caller while it works."""


class Progress:
    """Shows nothing. The command line overrides both methods."""

    def update(self, step: str, done: int, total: int) -> None:
        """`done` of the `total` files or rows of this step are finished."""

    def note(self, message: str) -> None:
        """Something that the user should know, but that doesn't stop the run."""
