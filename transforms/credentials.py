"""Keep credentials out of messages, logs and manifests."""

import os
import re

_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN")
# The user and password of an address (not a host and its port), or the signature of a signed one.
_IN_ADDRESS = re.compile(
    r"(?<=://)[^/:@\s\"']+:(?!\d+/)[^@\s\"']{0,200}(?=@)"
    r"|(?<=[?&])(?:x-(?:amz|goog)-(?:signature|credential|security-token)|signature|sig)=[^&\s]+",
    re.IGNORECASE,
)
# A stand-in such as "test" is no secret, and hiding it would garble messages.
_SHORTEST_SECRET = 8

_given: set[str] = set()


def remember(secret: str) -> None:
    """Hide this too, from now on."""
    _given.add(secret)


def redact(text: str) -> str:
    secrets = {secret.strip() for secret in (*_given, *(os.environ.get(name, "") for name in _VARIABLES))}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "***")
    return _IN_ADDRESS.sub("***", text)


def is_in_address(text: str) -> bool:
    return bool(_IN_ADDRESS.search(text))
