"""A passkey, as password managers and authenticators export it."""

import base64
import re

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from pydantic import Field, field_validator

from gofer_api.wire import Body
from gofer_common.contracts import vault

_UUID = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", re.I)


class ImportedPasskey(Body):
    rp_id: str = Field(pattern=r"^[A-Za-z0-9.-]{1,253}$", description="The site's domain.")
    credential_id: str = Field(min_length=1, max_length=2000, description="Base64, or a UUID.")
    user_handle: str = Field(min_length=1, max_length=88, description="Base64.")
    private_key: str = Field(max_length=10_000, repr=False, description="PEM, or base64 of DER.")
    sign_count: int = Field(0, ge=0, le=2**30)

    @field_validator("credential_id", "user_handle")
    @classmethod
    def _as_plain_base64(cls, text: str) -> str:
        raw = bytes.fromhex(text.replace("-", "")) if _UUID.fullmatch(text) else _decoded(text)
        return base64.b64encode(raw).decode()

    @field_validator("private_key")
    @classmethod
    def _as_pkcs8(cls, text: str) -> str:
        try:
            der = _decoded(re.sub("-----[A-Z ]+-----", "", text))
            key = serialization.load_der_private_key(der, None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            raise ValueError("it is no unencrypted private key, in PEM or base64") from None
        is_p256 = isinstance(key, ec.EllipticCurvePrivateKey) and key.curve.name == "secp256r1"
        if not (is_p256 or isinstance(key, rsa.RSAPrivateKey | ed25519.Ed25519PrivateKey)):
            raise ValueError("a passkey is a P-256, RSA or Ed25519 key")
        pkcs8 = key.private_bytes(
            serialization.Encoding.DER,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        return base64.b64encode(pkcs8).decode()

    @property
    def stored(self) -> vault.Passkey:
        return vault.Passkey(**self.model_dump() | {"rp_id": self.rp_id.lower()})


def _decoded(text: str) -> bytes:
    """Either alphabet, padded or not."""
    letters = re.sub(r"[\s=]", "", text)
    try:
        return base64.b64decode(letters + "=" * (-len(letters) % 4), b"-_", validate=True)
    except ValueError:
        raise ValueError("it is not base64") from None
