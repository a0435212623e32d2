"""An authenticator's seed, as people paste it."""

import base64
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.twofactor.totp import TOTP

from gofer_common.errors import InvalidError

_HASHES = {"SHA1": hashes.SHA1(), "SHA256": hashes.SHA256(), "SHA512": hashes.SHA512()}
_MIN_KEY_BYTES = 10  # the shortest that sites hand out: 16 characters
_MAX_PERIOD_S = 300


@dataclass(frozen=True)
class Seed:
    key: bytes = field(repr=False)
    digits: int = 6
    period: int = 30
    algorithm: str = "SHA1"

    def code(self, step: int) -> str:
        """The code of the time step that starts at `step * period` in Unix time."""
        digest = _HASHES[self.algorithm]
        totp = TOTP(self.key, self.digits, digest, self.period, enforce_key_length=False)  # type: ignore[arg-type]
        return totp.generate(step * self.period).decode()


def parse(text: str) -> Seed:
    """A base32 key or an otpauth:// address. No error quotes it."""
    text = text.strip().strip("\"'")
    if "://" not in text:
        return Seed(_key(text))
    if not text.lower().startswith("otpauth://totp"):
        raise InvalidError(
            "totp: only an otpauth://totp/ address holds a time-based seed. Counter-based (hotp) "
            "and Steam codes, and an authenticator app's export, are not supported."
        )
    query = urlsplit(text.replace("&amp;", "&").replace("#", "%23")).query
    given = {name.lower(): value.strip() for name, value in parse_qsl(query)}
    algorithm = given.get("algorithm", "SHA1").upper().replace("-", "")
    if "secret" not in given:
        raise InvalidError("totp: the otpauth:// address has no `secret`.")
    if algorithm not in _HASHES or "encoder" in given:
        raise InvalidError(f"totp: the algorithm must be one of {', '.join(_HASHES)}.")
    digits = _number(given, "digits", 6, range(6, 9))
    period = _number(given, "period", 30, range(1, _MAX_PERIOD_S + 1))
    return Seed(_key(given["secret"]), digits, period, algorithm)


def _number(given: dict[str, str], name: str, default: int, allowed: range) -> int:
    if (text := given.get(name, str(default))) not in map(str, allowed):
        raise InvalidError(f"totp: `{name}` must be from {allowed[0]} to {allowed[-1]}.")
    return int(text)


def _key(text: str) -> bytes:
    letters = re.sub(r"[\s\u200b\ufeff=-]", "", text).upper()
    if re.fullmatch(r"\d{6,8}", letters):
        raise InvalidError(
            "totp: this is a one-time code. Give the setup key that is shown with the QR code."
        )
    if not re.fullmatch("[A-Z2-7]*", letters):
        raise InvalidError("totp: a setup key has only the letters A to Z and the digits 2 to 7.")
    # Authenticator apps drop the bits that don't fill a byte.
    whole_bytes = len(letters) * 5 // 8
    if whole_bytes < _MIN_KEY_BYTES:
        raise InvalidError("totp: the setup key is cut short; it has at least 16 characters.")
    return base64.b32decode(letters + "A" * (-len(letters) % 8))[:whole_bytes]
