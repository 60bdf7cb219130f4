"""Check a path's object store before anything runs."""

import re
import uuid
from importlib.util import find_spec

from apache_beam.io.filesystems import FileSystems

from tersely.errors import UsageError
from tersely.transforms import credentials, remote_calls, storage

_SPELLINGS = {"s3a": "s3", "s3n": "s3", "gcs": "gs"}

# Each with the options that it passed under, since those name the server.
_checked: dict[tuple[str, str], object] = {}


def check_location(path: str) -> None:
    """That a path could be one of a file: for a remote one, that its bucket is there and answers us."""
    if not path:
        raise UsageError("A path is empty. Check the variable that it came from.")
    if storage.is_local(path):
        if slip := re.match(r"(s3|gs):/", path):  # It would make a local folder named `s3:`.
            raise UsageError(f"{credentials.redact(path)} lacks a slash. Write {slip[1]}://BUCKET/PATH.")
        return
    if credentials.is_in_address(path):
        raise UsageError(
            f"{credentials.redact(path)} has a credential in it, which would reach the manifest. "
            "Give the plain path, and put credentials in the environment."
        )
    scheme, _, rest = path.partition("://")
    _check_scheme(scheme)
    if not rest.partition("/")[0]:
        raise UsageError(f"{path} names no bucket. Write {scheme}://BUCKET/PATH.")
    if _is_checked("list", path):
        return
    if scheme == "s3":
        from tersely.transforms import s3

        s3.check_bucket(path)
    else:
        if scheme == "gs":
            _check_google_credentials()
        try:
            storage.match(
                storage.join(f"{scheme}://{rest.partition('/')[0]}", f".tersely-{uuid.uuid4().hex}*")
            )
        except (storage.StorageError, FileNotFoundError) as error:
            raise UsageError(f"Can't use the bucket of {path}. {error}") from None
    _checked["list", path] = FileSystems._pipeline_options


def check_writable(folder: str) -> None:
    check_location(folder)
    if storage.is_local(folder) or _is_checked("write", folder):
        return
    probe = storage.join(folder, f".tersely-probe-{uuid.uuid4().hex}")
    try:
        storage.write(probe, b"probe")
        storage.delete(probe)
    except (storage.StorageError, FileNotFoundError) as error:
        raise UsageError(f"A result can't go to {folder}. {error}") from None
    _checked["write", folder] = FileSystems._pipeline_options


def _is_checked(action: str, path: str) -> bool:
    return (action, path) in _checked and _checked[action, path] is FileSystems._pipeline_options


def _check_scheme(scheme: str) -> None:
    if (meant := _SPELLINGS.get(scheme.lower(), scheme.lower())) != scheme and meant in ("s3", "gs"):
        raise UsageError(f"Beam has no file system for {scheme}://. Write {meant}://.")
    remote_calls.prepare(scheme)
    if scheme == "gs" and not has_gcp_extra():
        raise UsageError("gs:// needs Tersely's gcp extra. In its folder: pip install '.[gcp]'")
    try:
        FileSystems.get_filesystem(f"{scheme}://")
    except ValueError as error:
        raise UsageError(
            f"Beam has no file system for {scheme}:// here. Copy the files to a local folder, "
            "or to s3:// or gs://, which need Tersely's aws or gcp extra."
        ) from error


def _check_google_credentials() -> None:
    """Beam would look for them for ten minutes, and then go on without."""
    import google.auth

    try:
        google.auth.default()
    except google.auth.exceptions.DefaultCredentialsError:
        raise UsageError(
            "Found no credentials for Google Cloud. Run `gcloud auth application-default login`, set "
            "GOOGLE_APPLICATION_CREDENTIALS, or give the machine a service account."
        ) from None


def has_gcp_extra() -> bool:
    return all(find_spec(name) for name in ("google.cloud", "google.cloud.storage"))
