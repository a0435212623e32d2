import hashlib
import io
import json
import os
import shutil
import subprocess

import pytest

from gofer_orchestrator.definitions.check import check
from gofer_orchestrator.storage import azure as azure_blob
from gofer_orchestrator.storage import s3 as amazon
from tests.support import agents, storage
from tests.support.agents import block, parameter
from tests.support.model import done
from tests.support.site import attachment
from tests.support.storage import AZURE_KEY, S3_KEY, SFTP_PASSWORD, saving

ODD = "März & Co+ 100%#?.pdf"


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with storage.minio(tmp_path_factory.mktemp("minio")) as started:
        yield started


@pytest.fixture
def sftp(tmp_path):
    server = storage.Sftp(tmp_path)
    yield server
    server.close()


@pytest.fixture
def azure():
    server = storage.Azure()
    yield server
    server.close()


@pytest.fixture
def upload(api, site):
    """Returns the URIs, or the failure's reason."""

    def run(downloads, parameters=(), **fields):
        blocks = [*saving(site, downloads), block("file_upload", "up", **fields)]
        result = agents.run(api, agents.save(api, blocks, parameters))
        return result["failure_reason"] or result["output"]["up_output"]

    return run


def objects(client, prefix):
    found = client.list_objects("books", prefix=prefix, recursive=True)
    return {o.object_name: client.get_object("books", o.object_name).data for o in found}


def second_name(stem, content):
    return f"{stem} ({hashlib.sha256(content).hexdigest()[:8]}).txt"


def test_s3_gets_the_runs_files_and_its_keys_are_sealed(api, site, s3):
    client, fields = s3
    large = os.urandom(3_000_000)
    blocks = saving(site, {ODD: large, "empty.txt": b""})
    blocks.append(block("file_upload", "up", path="/all/{{ month }}/", **fields))
    agent_id = agents.save(api, blocks, [parameter("month")])

    result = agents.complete(api, agent_id, month="05 May")

    assert objects(client, "all/") == {f"all/05 May/{ODD}": large, "all/05 May/empty.txt": b""}
    assert result["output"]["up_output"] == [
        f"s3://books/all/05 May/{name}" for name in (ODD, "empty.txt")
    ]
    saved = api.get(f"/v1/agents/{agent_id}")
    assert S3_KEY not in saved.text + json.dumps(result)

    moved = saved.json()["workflow_definition"]["blocks"][-1] | {"endpoint_url": site.url}
    stolen = agents.save(api, [*blocks[:-1], moved], [parameter("month")])
    assert "may go only to" in agents.run(api, stolen, month="06")["failure_reason"]


def test_s3_overwrites_only_when_told_to(upload, s3):
    client, fields = s3
    client.put_object("books", "kept/a.txt", io.BytesIO(b"one"), 3)
    other = f"kept/{second_name('a', b'two')}"

    assert upload({"a.txt": b"one"}, path="kept", **fields) == ["s3://books/kept/a.txt"]
    for _ in range(2):
        assert upload({"a.txt": b"two"}, path="kept", **fields) == [f"s3://books/{other}"]
    assert objects(client, "kept/") == {"kept/a.txt": b"one", other: b"two"}
    upload({"a.txt": b"three"}, path="kept", overwrite=True, **fields)
    assert objects(client, "kept/")["kept/a.txt"] == b"three"


def test_parallel_items_with_the_same_file_make_one_object(api, site, s3):
    client, fields = s3
    up = block("file_upload", "up", path="raced", **fields)
    loop = block("for_loop", "each", loop_variable_reference="{{ [1, 2, 3] }}", loop_blocks=[up])
    content = os.urandom(2_000_000)
    blocks = [*saving(site, {"a.txt": content}), loop | {"max_parallel": 3}]
    agents.complete(api, agents.save(api, blocks))
    assert objects(client, "raced/") == {"raced/a.txt": content}


def test_files_or_a_prompt_narrow_what_is_uploaded(upload, s3, model):
    fields = s3[1] | {"path": "some"}
    files = {"a.pdf": b"a", "b.csv": b"b", "c.txt": b"c"}
    model.brain = lambda view: {"answer": ["b.csv"] if "the table" in view.text else []}

    chosen = upload(files, files=["*.pdf", "{{ get2_output }}"], **fields)
    assert chosen == ["s3://books/some/a.pdf", "s3://books/some/c.txt"]
    assert upload(files, prompt="Only the table", **fields) == ["s3://books/some/b.csv"]
    assert upload(files, files=[], **fields) == []
    assert "no file named '/etc/hosts'" in upload(files, files="/etc/hosts", **fields)


def test_a_pattern_ignores_case_and_says_if_it_matches_nothing(api, site, s3):
    up = block("file_upload", "up", files=["*.csv", "*.pdf"], **s3[1] | {"path": "case"})
    run = agents.complete(api, agents.save(api, [*saving(site, {"R.CSV": b"r"}), up]))
    assert run["output"]["up_output"] == ["s3://books/case/R.CSV"]
    events = api.get(f"/v1/runs/{run['run_id']}/events").text
    assert "matches '*.pdf'" in events and "matches '*.csv'" not in events


def test_a_key_can_come_from_a_secret_credential(api, upload, s3):
    body = {"name": "s3", "credential_type": "secret", "credential": {"secret_value": S3_KEY}}
    made = api.post("/v1/credentials", json=body).json()
    key = {"parameter_type": "credential", "key": "key", "credential_id": made["credential_id"]}
    fields = s3[1] | {"aws_secret_access_key": "{{ key.secret_value }}"}
    assert upload({"k.txt": b"k"}, [key], **fields) == ["s3://books/k.txt"]


def test_s3_failures_name_their_cause(upload, s3, stack):
    for change, cause in (
        ({"s3_bucket": "absent"}, "no such bucket"),
        ({"aws_secret_access_key": "a-wrong-key"}, "Check aws_secret_access_key"),
        ({"s3_bucket": "books/2027"}, "A folder goes in path"),
        ({"path": "../up"}, "no `..`"),
        ({"endpoint_url": stack.settings.s3_url}, "one of Gofer's own servers"),
    ):
        assert cause in upload({"a.txt": b"a" * 3_000_000}, **s3[1] | change)


def test_what_cannot_work_is_refused_when_saved():
    def faults(**fields):
        definition = {"parameters": [], "blocks": [block("file_upload", "up", **fields)]}
        return str(check({"title": "T", "workflow_definition": definition}).faults)

    keys = {"aws_access_key_id": "id", "aws_secret_access_key": "skyvern_enc:aesgcm-v1:abcd"}
    assert "encrypted by the Skyvern server" in faults(s3_bucket="b", **keys)
    assert "needs s3_bucket, aws_access_key_id, aws_secret_access_key" in faults()


def test_default_addresses():
    assert amazon.bucket_url("a-b", "eu-west-1", "") == "https://a-b.s3.eu-west-1.amazonaws.com"
    assert amazon.bucket_url("a.b", "us-east-1", "") == "https://s3.us-east-1.amazonaws.com/a.b"
    assert azure_blob.container_url("acct", "box", "") == "https://acct.blob.core.windows.net/box"


def test_a_download_goes_on_to_its_target(api, site, s3, model):
    client, fields = s3
    site["/"] = '<a href="/invoice">Invoice</a>'
    site["/invoice"] = attachment("invoice.pdf", b"%PDF-1.4 May")
    model.brain = lambda view: [view.do("click", "Invoice"), *done("invoice.pdf")]
    download = block("file_download", "fetch", url=site.url, navigation_goal="Get the invoice")
    download |= {"download_target": "s3", "path": "target", **fields}

    result = agents.complete(api, agents.save(api, [*saving(site, {"no.txt": b"no"}), download]))

    assert objects(client, "target/") == {"target/invoice.pdf": b"%PDF-1.4 May"}
    assert result["output"]["fetch_output"]["uploaded_uris"] == ["s3://books/target/invoice.pdf"]


def test_the_older_blocks_give_uris_that_later_blocks_can_use(api, site, s3):
    client, fields = s3
    site["/report"] = attachment("report.txt", b"report")
    blocks = [
        *saving(site, {"a.txt": b"a"}),
        block("upload_to_s3", "kept", path="SKYVERN_DOWNLOAD_DIRECTORY"),
        block("download_to_s3", "fetched", url="link"),
        block("file_upload", "up", path="older", files="{{ kept + [fetched] }}", **fields),
    ]
    agents.complete(api, agents.save(api, blocks, [parameter("link")]), link=f"{site.url}/report")
    assert objects(client, "older/") == {"older/a.txt": b"a", "older/report.txt": b"report"}


def to_azure(url):
    return {
        "storage_type": "azure",
        "azure_endpoint_url": url,
        "azure_storage_account_name": "acct",
        "azure_storage_account_key": AZURE_KEY,
        "azure_blob_container_name": "books",
    }


def test_azure_is_tried_again_and_never_overwritten(upload, azure):
    fields = to_azure(azure.url)
    azure.busy, azure.blobs["hidden.txt"] = 1, (b"theirs", None)

    assert upload({"a.txt": b"one"}, path="in", **fields) == [f"{azure.url}/books/in/a.txt"]
    assert len(azure.received("/books/in/a.txt", "PUT")) == 1
    assert "may not read it" in upload({"hidden.txt": b"mine"}, **fields)
    assert azure.blobs["hidden.txt"][0] == b"theirs"
    wrong = fields | {"azure_storage_account_key": "d3Jvbmc="}
    assert "Check azure_storage_account_name" in upload({"b.txt": b"b"}, **wrong)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="Azurite is installed with npm")
def test_azurite_takes_the_uploads(upload, tmp_path):
    quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"]
    subprocess.run(["npm", "install", "--prefix", tmp_path, *quiet, "azurite@3"], check=True)
    port = storage.free_port()
    url = f"http://127.0.0.1:{port}/acct"
    command = [tmp_path / "node_modules/.bin/azurite-blob", "--blobHost", "127.0.0.1"]
    command += ["--blobPort", str(port), "--inMemoryPersistence", "--disableTelemetry"]
    env = {"PATH": os.environ["PATH"], "AZURITE_ACCOUNTS": f"acct:{AZURE_KEY}"}
    with storage.serving(command, url, env, tmp_path):
        assert "no such container" in upload({"a.txt": b"a"}, **to_azure(url))
        read = storage.azurite_container(url)
        large = os.urandom(3_000_000)
        first = upload({ODD: large, "empty.txt": b"", "a.txt": b"one"}, path="in", **to_azure(url))
        assert list(map(read, first)) == [large, b"", b"one"]
        assert upload({"a.txt": b"one"}, path="in", **to_azure(url)) == first[2:]
        second = upload({"a.txt": b"two"}, path="in", **to_azure(url))
        assert list(map(read, first[2:] + second)) == [b"one", b"two"]
        upload({"a.txt": b"three"}, path="in", overwrite=True, **to_azure(url))
        assert read(first[2]) == b"three"


def to_sftp(server, **fields):
    place = {"sftp_host": "127.0.0.1", "sftp_port": server.port, "sftp_username": "ada"}
    return {"storage_type": "sftp", **place, "sftp_password": SFTP_PASSWORD, **fields}


def test_sftp_overwrites_only_when_told_to(upload, sftp):
    fields = to_sftp(sftp, sftp_remote_path="/in", path="May")
    folder, large = sftp.root / "in/May", os.urandom(3_000_000)

    for _ in range(2):
        uris = upload({"a.txt": b"one", ODD: large}, **fields)
        assert uris[0] == f"sftp://127.0.0.1:{sftp.port}/in/May/a.txt"
    upload({"a.txt": b"two"}, **fields)
    held = {file.name: file.read_bytes() for file in folder.iterdir()}
    assert held == {"a.txt": b"one", ODD: large, second_name("a", b"two"): b"two"}
    upload({"a.txt": b"new"}, overwrite=True, **fields)
    assert (folder / "a.txt").read_bytes() == b"new"
    assert "refused the sftp_username" in upload(
        {"b.txt": b"b"}, **to_sftp(sftp, sftp_password="x")
    )


def test_a_changed_host_key_gets_no_password_until_it_is_pinned(upload, sftp):
    file, old = {"a.txt": b"a"}, sftp.host_keys[0]
    uris = upload(file, **to_sftp(sftp))
    sftp.new_host_keys()
    sftp.passwords.clear()

    for pin in (None, old.get_fingerprint(), old.export_public_key().decode()):
        reason = upload(file, **to_sftp(sftp, sftp_host_key=pin))
        assert f"now shows {sftp.host_keys[0].get_fingerprint()}" in reason
    assert sftp.passwords == []
    new = sftp.host_keys[1]
    for pin in (new.get_fingerprint(), f"[host]:22 {new.export_public_key().decode()}"):
        assert upload(file, **to_sftp(sftp, sftp_host_key=pin)) == uris


def test_sftp_passes_the_egress_policy(upload, sftp, stack):
    own = to_sftp(sftp, sftp_port=stack.settings.port)
    assert "one of Gofer's own servers" in upload({"a.txt": b"a"}, **own)


def test_sftp_signs_in_with_an_encrypted_key(upload, sftp):
    key = sftp.user_key.export_private_key(passphrase="open up", rounds=1, ignore_few_rounds=True)
    fields = to_sftp(sftp, sftp_password=None, sftp_private_key=key.decode())

    assert "can't be read" in upload({"a.txt": b"a"}, **fields)
    upload({"a.txt": b"a"}, sftp_private_key_passphrase="open up", **fields)
    assert (sftp.root / "a.txt").read_bytes() == b"a"
