"""Loopback stand-ins for the servers of AWS, Azure and Bitwarden. The clients are the real ones."""

import base64
import hashlib
import hmac
import json
import os
import ssl

import trustme
from cryptography.hazmat.primitives import hashes, padding, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

from tests.support.site import Response, Site


def as_json(body, status=200, **headers):
    return Response(json.dumps(body), status, {"Content-Type": "application/json", **headers})


def b64(data):
    return base64.b64encode(data).decode()


class Server(Site):
    def __init__(self):
        authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1", "localhost").configure_cert(tls)
        super().__init__(tls)
        self.place = {"url": self.url, "ca_certificate": authority.cert_pem.bytes().decode()}

    def as_aws(self, secrets):
        def get(request):
            if "Credential=AKIATENANT/" not in request.headers["authorization"]:
                return as_json({"__type": "UnrecognizedClientException"}, 400)
            if (name := json.loads(request.body)["SecretId"]) not in secrets:
                return as_json({"__type": "ResourceNotFoundException"}, 400)
            return as_json({"Name": name, "SecretString": secrets[name]})

        self["POST /"] = get
        keys = {"access_key_id": "AKIATENANT", "secret_access_key": "aws-key-secret"}
        return {"vault_type": "aws", "region": "eu-west-1", **keys, **self.place}

    def as_azure(self, secrets):
        tenant = f"{self.url}/tenant"
        self["/tenant/v2.0/.well-known/openid-configuration"] = as_json(
            {
                "issuer": f"{tenant}/v2.0",
                "authorization_endpoint": f"{tenant}/oauth2/v2.0/authorize",
                "token_endpoint": f"{tenant}/oauth2/v2.0/token",
            }
        )
        self["POST /tenant/oauth2/v2.0/token"] = lambda request: (
            as_json({"access_token": "granted", "token_type": "Bearer", "expires_in": 3600})
            if request.form["client_secret"] == "azure-app-secret"
            else as_json({"error": "invalid_client"}, 401)
        )

        def get(request):
            if request.headers.get("authorization") != "Bearer granted":
                challenge = f'Bearer authorization="{tenant}", resource="{self.url}"'
                return as_json({}, 401, **{"WWW-Authenticate": challenge})
            name = request.path.split("/")[2]
            return as_json({"value": secrets[name], "id": f"{self.url}/secrets/{name}/1"})

        for name in secrets:
            self[f"/secrets/{name}"] = self[f"/secrets/{name}/"] = get
        keys = {"tenant_id": "tenant", "client_id": "app", "client_secret": "azure-app-secret"}
        return {"vault_type": "azure_vault", "authority": self.url, **keys, **self.place}

    def as_bitwarden(self, items):
        """`items` are as `bw list items` prints them. They are served encrypted."""
        email, password, rounds = "ada@example.com", "bw-master-password", 600_000
        user = "11111111-1111-4111-8111-111111111111"
        master = hashlib.pbkdf2_hmac("sha256", password.encode(), email.encode(), rounds)
        halves = (HKDFExpand(hashes.SHA256(), 32, info).derive(master) for info in (b"enc", b"mac"))
        key = os.urandom(64)
        wrapped, pair = _encrypted(key, b"".join(halves)), rsa.generate_private_key(65537, 2048)
        der = serialization.Encoding.DER
        private = pair.private_bytes(
            der, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        public = pair.public_key().public_bytes(
            der, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        own = {"wrappedPrivateKey": _encrypted(private, key), "publicKey": b64(public)}
        keys = {"key": wrapped, "privateKey": own["wrappedPrivateKey"]}
        keys["accountKeys"] = {"publicKeyEncryptionKeyPair": own}
        unlock = {"kdf": {"kdfType": 0, "iterations": rounds}, "salt": email}
        unlock = {"masterPasswordUnlock": unlock | {"masterKeyEncryptedUserKey": wrapped}}
        claims = {"sub": user, "email": email, "exp": 2**32, "client_id": f"user.{user}"}
        token = {"access_token": f"e30.{b64(json.dumps(claims).encode()).rstrip('=')}.x"}
        token |= {"expires_in": 3600, "token_type": "Bearer", "kdf": 0, "kdfIterations": rounds}
        token |= keys | {"userDecryptionOptions": {"hasMasterPassword": True, **unlock}}
        profile = {"id": user, "email": email, "securityStamp": "s", "organizations": [], **keys}
        dates = dict.fromkeys(("creationDate", "revisionDate"), "2025-01-01T00:00:00Z")
        ciphers = [
            _hidden(item, key) | {"id": item["id"], "reprompt": 0, **dates} for item in items
        ]
        synced = {name: [] for name in ("folders", "collections", "policies", "sends")}
        self["POST /identity/connect/token"] = as_json(token)
        self["/api/config"] = as_json({"version": "2026.6.0", "featureStates": {}})
        self["/api/accounts/revision-date"] = as_json(1)
        self["/api/accounts/profile"] = as_json(profile)
        self["/api/sync"] = as_json(
            synced | {"profile": profile, "ciphers": ciphers, "userDecryption": unlock}
        )
        login = {"client_id": f"user.{user}", "client_secret": "bw-client-secret"}
        return {"vault_type": "bitwarden", "master_password": password, **login, **self.place}


def _hidden(value, key):
    if isinstance(value, dict):
        return {name: _hidden(each, key) for name, each in value.items()}
    if isinstance(value, list):
        return [_hidden(each, key) for each in value]
    return _encrypted(value.encode(), key) if isinstance(value, str) else value


def _encrypted(plain, key):
    start, padder = os.urandom(16), padding.PKCS7(128).padder()
    cipher = Cipher(algorithms.AES(key[:32]), modes.CBC(start)).encryptor()
    data = cipher.update(padder.update(plain) + padder.finalize()) + cipher.finalize()
    return f"2.{b64(start)}|{b64(data)}|{b64(hmac.digest(key[32:], start + data, 'sha256'))}"
