"""Amazon S3, and any service that speaks its protocol."""

import hashlib
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx
from minio.credentials.credentials import Credentials
from minio.signer import sign_v4_s3

from gofer_common.errors import InvalidError
from gofer_common.tables import Artifact, now
from gofer_orchestrator.storage.objects import Objects

# What keys for Amazon itself are sealed to. No real host, as anyone can own a page on those.
HOME = "https://amazon-s3.invalid"
_NO_BODY = hashlib.sha256().hexdigest()
_ADVICE = {
    "NoSuchBucket": "There is no such bucket. Check s3_bucket.",
    "InvalidAccessKeyId": "Check aws_access_key_id.",
    "SignatureDoesNotMatch": "Check aws_secret_access_key.",
    "AccessDenied": "The keys need s3:PutObject and s3:GetObject there.",
}


def bucket_url(bucket: str, region: str, endpoint: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{1,254}", bucket, re.A):
        raise InvalidError("s3_bucket must be a bucket's name alone. A folder goes in path.")
    if not re.fullmatch(r"[\w-]+", region, re.A):
        raise InvalidError("region_name must be a region, such as us-east-1.")
    if endpoint:
        return f"{endpoint}/{bucket}"
    host = f"s3.{region}.amazonaws.com{'.cn' if region.startswith('cn-') else ''}"
    # Amazon's certificate covers only a bucket whose name is one label.
    is_label = re.fullmatch(r"[a-z0-9-]+", bucket)
    return f"https://{bucket}.{host}" if is_label else f"https://{host}/{bucket}"


@dataclass
class Bucket(Objects):
    digest_header = "x-amz-meta-sha256"

    name: str
    region: str
    key_id: str = field(repr=False)
    key: str = field(repr=False)

    def uri(self, name: str) -> str:
        return f"s3://{'/'.join([self.name, *self.folder, name])}"

    def signed(
        self, method: str, url: str, headers: dict[str, str], file: Artifact | None = None
    ) -> dict[str, str]:
        parts, moment = urlsplit(url), now()
        digest = file.sha256 if file else _NO_BODY  # S3 refuses a body that doesn't match it
        stamp = {"x-amz-date": moment.strftime("%Y%m%dT%H%M%SZ"), "x-amz-content-sha256": digest}
        signed = sign_v4_s3(
            method=method,
            url=parts,
            region=self.region,
            headers={**headers, **stamp, "Host": parts.netloc},
            credentials=Credentials(self.key_id, self.key),
            content_sha256=digest,
            date=moment,
        )
        return {name: str(value) for name, value in signed.items()}

    def advice(self, code: str, response: httpx.Response) -> str:
        region = response.headers.get("x-amz-bucket-region", self.region)
        if region != self.region:
            return f"Set region_name to {region[:40]}, where the bucket is."
        return _ADVICE.get(code, "")
