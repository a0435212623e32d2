"""Files, and the links to them."""

import httpx
import pytest

from gofer_common import links


async def test_artifacts_are_listed_by_type_and_read_by_key_or_link(api, anonymous, seed):
    run = await seed.run()
    for kind in ("download", "recording", "screenshot_final"):
        await seed.artifact(run, kind, "a.bin", kind.encode())

    params = {"artifact_type": ["download", "recording"]}
    listed = api.get(f"/v1/runs/{run.id}/artifacts", params=params).json()

    assert len(api.get(f"/v1/runs/{run.id}/artifacts").json()) == 3
    assert [anonymous.get(a["signed_url"]).text for a in listed] == ["download", "recording"]
    assert api.get(f"/v1/artifacts/{listed[0]['artifact_id']}/content").text == "download"


async def test_a_link_opens_one_file_until_it_expires(anonymous, stack, seed):
    run = await seed.run()
    file, other = [await seed.artifact(run, "download", name) for name in ("a", "b")]
    link = httpx.URL(links.artifact_url(stack.settings, file))
    assert anonymous.get(link).status_code == 200

    for changed in (
        link.copy_with(path=link.path.replace(file.id, other.id)),
        link.copy_set_param("expires", int(link.params["expires"]) + 1),
        link.copy_set_param("org", "o_1"),
        link.copy_set_param("signature", "0" * 64),
        link.copy_set_param("signature", "é"),
        link.copy_remove_param("signature"),
        link.copy_remove_param("expires"),
    ):
        assert anonymous.get(changed).status_code == 403, changed
    expired = anonymous.get(links.artifact_url(stack.settings, file, lifetime_s=-1))
    assert (expired.status_code, "expired" in expired.json()["detail"]) == (403, True)


async def test_a_video_can_be_read_in_ranges(api, seed):
    video = await seed.artifact(await seed.run(), "recording", "run.mp4", b"0123456789")
    for asked, status, content_range, content in [
        ("bytes=2-4", 206, "bytes 2-4/10", b"234"),
        ("bytes=0-0", 206, "bytes 0-0/10", b"0"),
        ("bytes=7-", 206, "bytes 7-9/10", b"789"),
        ("bytes=-2", 206, "bytes 8-9/10", b"89"),
        ("bytes=8-99", 206, "bytes 8-9/10", b"89"),
        ("bytes=0-1,4-5", 200, None, b"0123456789"),
        ("bytes=10-", 416, "bytes */10", None),
    ]:
        reply = api.get(f"/v1/artifacts/{video.id}/content", headers={"range": asked})
        assert (reply.status_code, reply.headers.get("content-range")) == (status, content_range)
        assert content in (None, reply.content)


async def test_a_sites_file_is_an_attachment_whatever_its_name(api, seed):
    file = await seed.artifact(await seed.run(), "download", '請求書 "1"\r\nx: y.html', b"<script>")
    headers = api.get(f"/v1/artifacts/{file.id}/content").headers
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["content-disposition"] == (
        'attachment; filename="___ _1___x_ y.html"; '
        "filename*=UTF-8''%E8%AB%8B%E6%B1%82%E6%9B%B8%20%221%22%0D%0Ax%3A%20y.html"
    )


@pytest.mark.parametrize(
    ("name", "content", "kept"),
    [("../../é.txt", b"text", "%C3%A9.txt"), ("empty.csv", b"", "empty.csv")],
)
def test_an_upload_keeps_its_bytes_and_bare_name(api, anonymous, name, content, kept):
    uploaded = api.post("/v1/upload_file", files={"file": (name, content)}).json()
    reply = anonymous.get(uploaded["presigned_url"])
    assert reply.content == content
    assert reply.headers["content-disposition"].endswith(f"''{kept}")


def test_an_upload_must_be_one_named_file_within_the_limit(api):
    large = api.post("/v1/upload_file", files={"file": ("a.bin", bytes(30 * 2**20 + 1))})
    assert (large.status_code, "30 MB" in large.json()["detail"]) == (413, True)
    assert api.post("/v1/upload_file", files={"file": ("..", b"a")}).status_code == 422
    assert api.post("/v1/upload_file", files=[("file", ("a", b"a"))] * 2).status_code == 422
    assert api.post("/v1/upload_file", json={"file": "a"}).status_code == 422
