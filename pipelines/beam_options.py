"""What follows `--` on a command line."""

import re
from collections.abc import Sequence
from contextlib import redirect_stderr
from io import StringIO

from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

from tersely.errors import UsageError
from tersely.transforms import credentials

_SECRET_OPTION = re.compile(
    r"(?:s3|aws)_(?:access_key_id|secret_access_key|session_token)|azure_connection_string"
)
_SERVERS = ("--flink_master", "--job_endpoint")  # Their addresses may come with no scheme.
_IMPLIED_RUNNERS = {
    "flink_master": "FlinkRunner",
    "job_endpoint": "PortableRunner",
    "sdk_container_image": "DataflowRunner",
}


def parse(beam_args: Sequence[str]) -> tuple[PipelineOptions, set[str]]:
    """The options, and the names that Beam's Python doesn't know. Left to itself, it would drop those."""
    for argument, following in zip(beam_args, [*beam_args[1:], ""], strict=False):
        name, equals, value = argument.partition("=")
        if _SECRET_OPTION.fullmatch(name.removeprefix("--")):
            credentials.remember(value if equals else following)
        if name in _SERVERS and "://" not in (server := value if equals else following):
            argument = f"{name}=http://{server}"
        if credentials.is_in_address(argument):
            raise UsageError(
                f"{credentials.redact(argument)} has a credential in its address, which would reach logs. "
                "Put credentials in the environment."
            )
    if beam_args and not beam_args[0].startswith("--"):
        shown = credentials.redact(beam_args[0].partition("=")[0])
        raise UsageError(f"What follows -- goes to Beam, but {shown!r} is no option. Put it before --.")
    known = PipelineOptions([]).get_all_options()
    try:
        with redirect_stderr(StringIO()) as complaint:
            options = PipelineOptions(list(beam_args))
            return options, options.get_all_options(retain_unknown_options=True).keys() - known.keys()
    except SystemExit:
        reason = credentials.redact(complaint.getvalue().rpartition("error: ")[2].strip())
        raise UsageError(f"Beam refused an option after --: {reason}") from None


def configure_storage(beam_args: Sequence[str]) -> None:
    """For what is read before there is a `Runner`, which does the same."""
    FileSystems.set_options(parse(beam_args)[0])


def refuse_unknown(names: set[str]) -> None:
    if names:
        raise UsageError(f"Beam has no option --{min(names)}. Tersely's own options go before --.")


def refuse_cluster_options(options: PipelineOptions) -> None:
    """Without --runner, a job meant for a cluster would quietly run here."""
    given = options.get_all_options(drop_default=True)
    for name, runner in _IMPLIED_RUNNERS.items():
        if name in given and "runner" not in given:
            raise UsageError(f"--{name} is for a cluster, but no runner is named. Add --runner={runner}.")


def refuse_credentials(beam_args: Sequence[str]) -> None:
    """Beam's workers log every option, and Flink and Dataflow show them on the job's page."""
    # With a secret manager, the options only say where the secrets are.
    if any(argument.startswith("--aws_credentials_secret_manager") for argument in beam_args):
        return
    for argument in beam_args:
        found = _SECRET_OPTION.search(argument.lower())
        if found or credentials.redact(argument) != argument:
            raise UsageError(
                f"{found[0] if found else 'A credential'} is among Beam's options, which a cluster writes to "
                "its logs. Give the driver and the workers a role, or set AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY where they start."
            )
