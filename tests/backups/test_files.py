"""What is refused, before any server starts. The round trip is in `tests/upgrades`."""

import json
import zipfile

import pyrage
import pytest
from cryptography.hazmat.primitives import serialization as formats
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from gofer_cli.backups import archive, encryption, running
from gofer_cli.failure import Failure
from tests.support.stack import Stack, error_of
from tests.upgrades.make_home import HOMES

GOOD = HOMES / "0.1.zip"
MANIFEST = "gofer-backup.json"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GOFER_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("GOFER_BASE_URL", raising=False)
    return tmp_path / "home"


def restore(file, identity=None):
    running.restore(file, on_servers=False, identity=identity, replace=False, hold=True)


def rewritten(name, change):
    def write(file):
        with zipfile.ZipFile(GOOD) as old, zipfile.ZipFile(file, "w") as new:
            for each in old.namelist():
                if content := change(old.read(each)) if each == name else old.read(each):
                    new.writestr(each, content)

    return write


def with_manifest(**fields):
    return rewritten(MANIFEST, lambda text: json.dumps(json.loads(text) | fields))


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda file: file.write_bytes(b""), "is not a Gofer backup"),
        (lambda file: file.write_text("name,password\n"), "is not a Gofer backup"),
        (rewritten(MANIFEST, lambda _: None), "is not a Gofer backup"),
        (lambda file: file.write_bytes(GOOD.read_bytes()[:-30]), "is cut short or damaged"),
        (lambda file: file.write_bytes(flipped(GOOD.read_bytes())), "is cut short or damaged"),
        (rewritten("tables/journal.csv", lambda _: None), "is cut short or damaged"),
        (rewritten("tables/journal.csv", flipped), "tables/journal.csv doesn't match its checksum"),
        (with_manifest(format=2, tables=None), "A newer Gofer .* it has format 2"),
        (with_manifest(revision="9999"), "A newer Gofer .* at revision 9999"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_leaves_nothing(tmp_path, home, write, cause):
    write(file := tmp_path / "given.zip")
    with pytest.raises(Failure, match=cause) as refusal:
        restore(file)
    assert str(file) in str(refusal.value)
    assert not home.exists()


def test_nothing_is_overwritten_unasked(tmp_path, home):
    with pytest.raises(Failure, match="nothing to back up"):
        running.back_up(tmp_path / "new.zip", False, None, force=False)
    assert list(tmp_path.iterdir()) == []
    (home / "data" / "postgres").mkdir(parents=True)
    with pytest.raises(Failure, match="already has data"):
        restore(GOOD)
    (earlier := tmp_path / "earlier.zip").write_text("kept")
    with pytest.raises(Failure, match="exists"):
        running.back_up(earlier, False, None, force=False)
    assert earlier.read_text() == "kept"


def age_keys():
    key = pyrage.x25519.Identity.generate()
    return str(key.to_public()), f"# created: today\r\n{key}\r\n".encode()


def ssh_keys():
    key = Ed25519PrivateKey.generate()
    public = key.public_key().public_bytes(formats.Encoding.OpenSSH, formats.PublicFormat.OpenSSH)
    pem = formats.Encoding.PEM, formats.PrivateFormat.OpenSSH, formats.NoEncryption()
    return f"{public.decode()} me@example", key.private_bytes(*pem)


@pytest.mark.parametrize("keys", [age_keys, ssh_keys])
def test_only_the_private_key_opens_an_encrypted_backup(tmp_path, keys):
    file, own, other = (tmp_path / name for name in ("backup.age", "own", "other"))
    public, private = keys()
    own.write_bytes(private)
    other.write_bytes(keys()[1])
    recipient = encryption.recipient_of(public)
    with archive.reading(GOOD, None) as good, archive.writing(file, recipient) as writer:
        with writer.member("secret") as member:
            member.write(b"hunter2")
        writer.finish(good.manifest)
    with archive.reading(file, own) as reader:
        assert reader.read("secret") == b"hunter2"
    for identity, cause in ((None, "--identity"), (other, "another key"), (GOOD, "holds no age")):
        with pytest.raises(Failure, match=cause):
            running.check(file, identity)
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(Failure, match="cut short"):
        running.check(file, own)
    with pytest.raises(Failure, match="takes a public key"):
        encryption.recipient_of(str(own))


def test_a_newer_home_is_refused_at_the_start(home):
    home.mkdir()
    (home / "format").write_text("2\n")
    assert "it has format 2, and this one reads up to 1" in error_of(
        Stack(home).gofer("up", "--port", 0)
    )
    assert not any((home / "data").iterdir())
