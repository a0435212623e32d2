"""A fake of Google's token endpoint, Sheets, Drive and Gmail, after their documentation."""

import base64
import email.policy
import hashlib
import json
import re
from functools import cache
from urllib.parse import unquote

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.support.site import Response, Site

EMAIL = "robot@project.iam.gserviceaccount.com"
OAUTH = {"client_id": "client", "client_secret": "client-secret", "refresh_token": "1//refresh"}
SPREADSHEET = "1AbCdEfGhIjKlMnOpQrStUvWxYz"
_key = cache(lambda: rsa.generate_private_key(65537, 2048))


def service_account(**fields):
    pem = _key().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return {"type": "service_account", "client_email": EMAIL, "private_key": pem.decode(), **fields}


def answer(value, status=200, **headers):
    return Response(json.dumps(value), status, {"Content-Type": "application/json", **headers})


def error(status, message):
    return answer({"error": {"code": status, "message": message}}, status, **{"Retry-After": 0})


class Google(Site):
    def __init__(self):
        super().__init__()
        self.tokens, self.lifetime = set(), 3599
        self.sheets = {"Sheet1": []}  # a sheet's id is ten times its place
        self.files, self.mail = {}, []
        self.faults = []  # (method, status): the next such request gets that status
        self._uploads = []

    def answer(self, request):
        self.requests.append(request)
        if request.path == "/token":
            return self._token(request.form)
        if request.headers["authorization"].removeprefix("Bearer ") not in self.tokens:
            return error(401, "Request had invalid authentication credentials.")
        if self.faults and self.faults[0][0] == request.method:
            return error(self.faults.pop(0)[1], "Not now.")
        if request.path == "/upload/gmail/v1/users/me/messages/send":
            assert request.query == {"uploadType": "media"}
            assert request.headers["content-type"] == "message/rfc822"
            self.mail.append(email.message_from_bytes(request.body, policy=email.policy.default))
            return answer({"id": "18c0", "labelIds": ["SENT"]})
        return self._sheets(request) if request.path.startswith("/v4") else self._drive(request)

    def _token(self, form):
        if "assertion" in form:
            signed, _, signature = form["assertion"].rpartition(".")
            signature = base64.urlsafe_b64decode(signature + "==")
            _key().public_key().verify(
                signature, signed.encode(), padding.PKCS1v15(), hashes.SHA256()
            )
            claims = json.loads(base64.urlsafe_b64decode(signed.split(".")[1] + "=="))
            assert (claims["iss"], claims["aud"]) == (EMAIL, "https://oauth2.googleapis.com/token")
        elif form != OAUTH | {"grant_type": "refresh_token"}:
            said = {"error": "invalid_grant", "error_description": "Token has been revoked."}
            return answer(said, 400)
        token = f"ya29.token-{len(self.requests)}"
        self.tokens.add(token)
        return answer({"access_token": token, "expires_in": self.lifetime})

    def _sheets(self, request):
        rest = unquote(request.path).removeprefix(f"/v4/spreadsheets/{SPREADSHEET}")
        if rest.startswith("/v4"):
            return error(403, "The caller does not have permission")
        if not rest:
            listed = [{"sheetId": n * 10, "title": title} for n, title in enumerate(self.sheets)]
            return answer({"sheets": [{"properties": each} for each in listed]})
        if rest == ":batchUpdate":
            (change,) = json.loads(request.body)["requests"]
            if "addSheet" in change:
                self.sheets[change["addSheet"]["properties"]["title"]] = []
            else:
                grid = list(self.sheets.values())[change["appendCells"]["sheetId"] // 10]
                grid += [list(map(_entered, r["values"])) for r in change["appendCells"]["rows"]]
            return answer({"spreadsheetId": SPREADSHEET})
        span = r"/values/'((?:[^']|'')+)'(?:!([A-Z]?)(\d*)(?::([A-Z]?)(\d*))?)?"
        title, left, top, right, bottom = re.fullmatch(span, rest).groups()
        grid = self.sheets[title.replace("''", "'")]
        column, row = ord(left or "A") - 65, int(top or 1) - 1
        if request.method == "PUT":
            assert request.query == {"valueInputOption": "RAW"}
            for y, cells in enumerate(json.loads(request.body)["values"], row):
                grid += [[] for _ in range(y + 1 - len(grid))]
                for x, cell in enumerate(cells, column):
                    grid[y] += [""] * (x + 1 - len(grid[y]))
                    grid[y][x] = grid[y][x] if cell is None else cell
            return answer({"spreadsheetId": SPREADSHEET})
        found = [each[column : ord(right or "Z") - 64] for each in grid[row : int(bottom or 10**6)]]
        if request.query["valueRenderOption"] == "FORMATTED_VALUE":
            found = [list(map(_shown, each)) for each in found]
        return answer({"range": rest} | ({"values": found} if found else {}))

    def _drive(self, request):
        if request.path.startswith("/session/"):
            file_id, about = self._uploads[int(request.path.rpartition("/")[2])]
            return self._keep(file_id, about | {"content": request.body})
        assert request.query["supportsAllDrives"] == "true"
        if request.method == "GET":
            query = r"name = '((?:[^'\\]|\\.)*)' and '(\w+)' in parents and mimeType (!?)= .*"
            name, parent, plain = re.fullmatch(query, request.query["q"]).groups()
            wanted = re.sub(r"\\(.)", r"\1", name), [parent], bool(plain)
            found = [
                {"id": key, "sha256Checksum": hashlib.sha256(file.get("content", b"")).hexdigest()}
                for key, file in self.files.items()
                if (file["name"], file["parents"], "content" in file) == wanted
            ]
            if "pageToken" not in request.query:
                return answer({"files": [], "nextPageToken": "next"})
            return answer({"files": found})
        about = json.loads(request.body)
        if about.get("parents") == ["unshared"]:
            return error(404, "File not found: unshared.")
        if request.path == "/drive/v3/files":
            return self._keep("", about)
        self._uploads.append((request.path.removeprefix("/upload/drive/v3/files")[1:], about))
        return Response(headers={"Location": f"{self.url}/session/{len(self._uploads) - 1}"})

    def _keep(self, file_id, about):
        file_id = file_id or f"file{len(self.files)}"
        self.files[file_id] = self.files.get(file_id, {}) | about
        return answer({"id": file_id})


def _entered(cell):
    ((kind, value),) = cell.get("userEnteredValue", {"stringValue": ""}).items()
    assert kind == {str: "stringValue", bool: "boolValue"}.get(type(value), "numberValue")
    return value


def _shown(cell):
    return f"{cell:.5E}" if isinstance(cell, int) and cell > 10**11 else str(cell)
