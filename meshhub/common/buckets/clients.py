"""Makes the client for a bucket from the settings that the cloud's own tools use, and explains its failures.

The library's own messages are never shown, since they quote the request, and a signed address is a secret.
"""

import functools
import os
import re
import threading
from datetime import UTC, datetime, timedelta
from typing import Any

from meshhub.common.buckets.addresses import Address

_RETRIES = {"max_retries": 6, "retry_timeout": timedelta(minutes=2)}
_TIMEOUTS = {"timeout": timedelta(minutes=2), "read_timeout": timedelta(seconds=30)}
_PREFIXES = {"s3": "AWS_", "gs": "GOOGLE_", "az": "AZURE_"}
_CREDENTIALS = {
    "s3": "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE",
    "gs": "GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`",
    "az": "AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN or AZURE_STORAGE_CONNECTION_STRING, or AZURE_USE_AZURE_CLI=true",
}
_ENDPOINTS = {"s3": "AWS_ENDPOINT_URL", "gs": "GOOGLE_BASE_URL", "az": "AZURE_STORAGE_ACCOUNT"}
_USUAL_S3_ENDPOINT = re.compile(r"https://s3(\.[\w-]+)?\.amazonaws\.com")
# For each of obstore's settings: the environment variable that `az` reads, and the field of a connection string.
_AZURE_SETTINGS = {
    "account_name": ("AZURE_STORAGE_ACCOUNT", "AccountName"),
    "account_key": ("AZURE_STORAGE_KEY", "AccountKey"),
    "sas_key": ("AZURE_STORAGE_SAS_TOKEN", "SharedAccessSignature"),
    "endpoint": ("AZURE_STORAGE_SERVICE_ENDPOINT", "BlobEndpoint"),
}

_making_a_client = threading.Lock()


class BucketError(OSError):
    """A failure whose message says what went wrong and what to set. It never holds a secret."""


def client_for(address: Address) -> Any:
    own = tuple(sorted(each for each in os.environ.items() if each[0].startswith(_PREFIXES[address.scheme])))
    with _making_a_client:
        return _client(address.scheme, address.bucket, own)


@functools.lru_cache(16)
def _client(scheme: str, bucket: str, _environment: object) -> Any:
    """Makes a client. `_environment` is only there to key the cache, so that changed variables give a new client."""
    from obstore.exceptions import BaseError

    try:
        return {"s3": _s3_client, "gs": _google_client, "az": _azure_client}[scheme](bucket)
    except (BaseError, ValueError):
        raise BucketError(f"its credentials do not read: check {_CREDENTIALS[scheme]}") from None


def _options(endpoint: str | None) -> dict[str, Any]:
    allows_http = (endpoint or "").lower().startswith("http://")
    return {"retry_config": _RETRIES, "client_options": _TIMEOUTS | {"allow_http": allows_http}}


def _s3_client(bucket: str) -> Any:
    """Makes a client with the credentials, region and endpoint that botocore finds, since obstore reads no profiles."""
    import botocore.config
    import botocore.exceptions
    import botocore.session
    from obstore.store import S3Store

    is_public = os.environ.get("AWS_SKIP_SIGNATURE", "").lower() in ("true", "1")
    try:
        session = botocore.session.Session()
        region = os.environ.get("AWS_REGION") or session.get_config_variable("region") or "us-east-1"
        unsigned = botocore.config.Config(signature_version=botocore.UNSIGNED)
        endpoint = session.create_client("s3", region, config=unsigned).meta.endpoint_url
        credentials = None if is_public else session.get_credentials()
        if credentials:
            credentials.get_frozen_credentials()  # An expired login fails here, where it can be explained.
    except botocore.exceptions.ProfileNotFound:
        raise BucketError("AWS has no such profile: check AWS_PROFILE and ~/.aws/config") from None
    except (botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError, ValueError) as error:
        settings = f"{_CREDENTIALS['s3']}, AWS_REGION and AWS_ENDPOINT_URL"
        raise BucketError(f"the AWS settings do not work ({type(error).__name__}): check {settings}") from None
    if not (credentials or is_public):
        raise BucketError(f"there are no credentials: set {_CREDENTIALS['s3']}")
    own: dict[str, Any] = {} if _USUAL_S3_ENDPOINT.fullmatch(endpoint) else {"endpoint": endpoint}
    if credentials:
        own["credential_provider"] = functools.partial(_current_keys, credentials)
    return S3Store(bucket, region=region, **own, **_options(endpoint))


def _current_keys(credentials: Any) -> dict[str, Any]:
    """Gives obstore keys that expire in a few minutes, so that it asks again and botocore can renew them in time."""
    keys = credentials.get_frozen_credentials()
    until = datetime.now(UTC) + timedelta(minutes=8)
    return {"access_key_id": keys.access_key, "secret_access_key": keys.secret_key, "token": keys.token} | {
        "expires_at": until
    }


def _google_client(bucket: str) -> Any:
    from obstore.store import GCSStore

    given = {name: os.environ.get(f"GOOGLE_{name.upper()}") for name in ("base_url", "skip_signature")}
    own: dict[str, Any] = {name: value for name, value in given.items() if value}
    return GCSStore(bucket, **own, **_options(given["base_url"]))


def _azure_client(container: str) -> Any:
    from obstore.store import AzureStore

    fields = dict(each.partition("=")[::2] for each in os.environ.get("AZURE_STORAGE_CONNECTION_STRING", "").split(";"))
    given = {name: os.environ.get(variable) or fields.get(field) for name, (variable, field) in _AZURE_SETTINGS.items()}
    if not (given["account_name"] or os.environ.get("AZURE_STORAGE_ACCOUNT_NAME")):
        raise BucketError("no storage account is named: set AZURE_STORAGE_ACCOUNT")
    own: dict[str, Any] = {name: value for name, value in given.items() if value}
    return AzureStore(container, **own, **_options(given["endpoint"] or os.environ.get("AZURE_STORAGE_ENDPOINT")))


def explained(error: Exception, address: Address) -> OSError:
    """Turns obstore's failure into a `FileNotFoundError` if only the object is missing, or else a `BucketError`."""
    said, scheme = str(error), address.scheme
    status = int(found[1]) if (found := re.search(r"status code: (\d{3})", said)) else None
    if re.search(r"NoSuchBucket|ContainerNotFound", said):
        return BucketError(f"there is no bucket {address.bucket}: check its name, and {_ENDPOINTS[scheme]}")
    if isinstance(error, FileNotFoundError) or status == 404:
        return FileNotFoundError("no such object")
    if re.search(r"redirect|AuthorizationHeaderMalformed|IllegalLocationConstraint", said, re.IGNORECASE):
        return BucketError("the bucket is in another region: set AWS_REGION to its own")
    if status in (401, 403) or re.search(r"ExpiredToken|InvalidToken", said):
        return BucketError(f"access is denied: for credentials that have it, set {_CREDENTIALS[scheme]}")
    if re.search(r"token request|/computeMetadata/|/metadata/identity/", said):
        return BucketError(f"there are no credentials: set {_CREDENTIALS[scheme]}")
    if status:
        return BucketError(f"the server keeps answering with status {status}")
    if re.search(r"invalid path|empty path segment", said, re.IGNORECASE):
        return BucketError("it has a key with two slashes in a row or a control character; name a prefix without it")
    return BucketError(f"the server does not answer, or breaks off: check the network and {_ENDPOINTS[scheme]}")
