"""Callbacks that let an option name a model on an object store. The command gets a local copy."""

from typer import Context


def stage(context: Context, path: str | None) -> str | None:
    if path is None or "://" not in path:  # Standard input stays free of Beam.
        return path
    from tersely.pipelines import beam_options
    from tersely.pipelines.buckets import check_location
    from tersely.transforms import staging

    beam_options.configure_storage(context.obj or ())
    check_location(path)
    return staging.stage(path)


def stage_named(context: Context, values: list[str] | None) -> list[str]:
    """For options of the form NAME=PATH."""
    pieces = (value.partition("=") for value in values or ())
    return [f"{name}{equals}{stage(context, path)}" for name, equals, path in pieces]
