"""What Beam's S3 file system lacks: one client for all calls, empty objects, and a quick look at a bucket."""

import logging
import threading
from typing import Any

from apache_beam.io.aws.clients.s3 import boto3_client, messages
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions
from botocore.exceptions import BotoCoreError, ClientError

from tersely.errors import UsageError
from tersely.transforms.credentials import redact, remember

_SET_CREDENTIALS = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the machine a role."


class _SharedClient(boto3_client.Client):
    """Beam makes a client for each call, which costs a tenth of a second and a new connection."""

    _latest: tuple[object, dict[str, Any]] | None = None
    _lock = threading.Lock()

    def __init__(self, options: object) -> None:
        with self._lock:
            if self._latest is None or self._latest[0] is not options:
                super().__init__(options)
                _check_credentials(self.client)
                _SharedClient._latest = options, dict(vars(self))
            else:  # Shares boto3's client, which is thread-safe, but not the state of a download.
                vars(self).update(self._latest[1])

    def complete_multipart_upload(self, request: Any) -> None:
        if not request.parts:  # An empty file. S3 refuses an upload with no parts.
            empty = messages.UploadPartRequest(request.bucket, request.object, request.upload_id, 1, b"")
            request.parts = [{"ETag": self.upload_part(empty).etag, "PartNumber": 1}]
        super().complete_multipart_upload(request)


def install() -> None:
    boto3_client.Client = _SharedClient  # type: ignore[misc]
    if FileSystems._pipeline_options is None:  # Beam can't do without, even if they are all defaults.
        FileSystems.set_options(PipelineOptions([]))
    # At DEBUG, botocore logs each request with its key and session token.
    if (logger := logging.getLogger("botocore")).level == logging.NOTSET:
        logger.setLevel(logging.WARNING)


def check_bucket(path: str) -> None:
    """Beam lists a missing bucket as an empty one, and tries a wrong address for ten minutes."""
    bucket, _, prefix = path.removeprefix("s3://").partition("/")
    try:
        client = _SharedClient(FileSystems._pipeline_options).client
        client.list_objects_v2(Bucket=bucket, Prefix=prefix, MaxKeys=1)
    except ClientError as error:
        code = error.response["Error"]["Code"]
        server = client.meta.endpoint_url
        if code == "NoSuchBucket":
            problem = f"There is no bucket {bucket!r} at {server}. Check its name, or create it."
        elif error.response["ResponseMetadata"]["HTTPStatusCode"] in (401, 403):
            problem = f"{server} refused to list {path} ({code}). Check the credentials and their rights."
        else:
            problem = f"{server} could not list {path} ({code})."
        raise UsageError(redact(problem)) from None
    except UsageError:
        raise
    except (BotoCoreError, ValueError) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise UsageError(
            redact(f"Can't use s3://{bucket}: {reason}. Check its name, its server and the credentials.")
        ) from None


def _check_credentials(client: Any) -> None:
    found = client._request_signer._credentials
    if found is None:
        raise UsageError(f"Found no credentials for S3. {_SET_CREDENTIALS}")
    frozen = found.get_frozen_credentials()
    for secret in filter(None, (frozen.access_key, frozen.secret_key, frozen.token)):
        remember(secret)
        # The HTTP library would refuse the header and quote it, and Beam would log that.
        if secret.split() != [secret]:
            raise UsageError(
                "An S3 credential has a space or a line break in it, often at its end. Remove it."
            )
