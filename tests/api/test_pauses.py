"""Answering a run's questions, by the api and by a signed link."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from gofer_common import links
from tests.support import agents, runs
from tests.support.stack import wait_for


def answers(api, run):
    return [(p["answer"], p["comment"]) for p in api.get(f"/v1/runs/{run.id}/pauses").json()]


@pytest.mark.parametrize("way", ["api", "continue", "link"])
def test_an_answer_wakes_the_run(api, anonymous, way):
    ask = agents.block("human_interaction", "ask", instructions="Pay {{ sum }}?")
    run_id = agents.start(api, agents.save(api, [ask], [agents.parameter("sum")]), sum="9 €")
    [pause] = wait_for(lambda: api.get(f"/v1/runs/{run_id}").json()["pauses"], "the question")
    shown = [pause[name] for name in ("kind", "question", "yes_label", "no_label", "block_label")]
    assert shown == ["approval", "Pay 9 €?", "Approve", "Reject", "ask"]

    yes = {"answer": "yes", "comment": "Fine"}
    if way == "api":
        reply = api.post(f"/v1/runs/{run_id}/pauses/{pause['pause_id']}", json=yes)
    elif way == "continue":
        reply = api.post(f"/v1/workflows/runs/{run_id}/continue", json={"comment": "Fine"})
    else:
        reply = anonymous.post(pause["url"], data=yes)

    assert reply.status_code == 200
    # Without the signal, the block would look again only after a minute.
    wait_for(lambda: api.get(f"/v1/runs/{run_id}").json()["finished_at"], "the end", seconds=45)
    run = runs.wait(api, run_id)
    assert (run["status"], run["pauses"]) == ("completed", [])
    assert run["output"]["ask_output"]["comment"] == "Fine"


async def test_only_the_first_answer_counts(api, seed):
    run = await seed.run("running")
    path = f"/v1/runs/{run.id}/pauses/{(await seed.pause(run)).id}"
    bodies = [{"answer": ("yes", "no")[n % 2], "comment": str(n)} for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        codes = list(pool.map(lambda body: api.post(path, json=body).status_code, bodies))

    assert sorted(codes) == [200] + [409] * 7
    assert answers(api, run) == [tuple(bodies[codes.index(200)].values())]


async def test_an_expired_or_misplaced_pause_takes_no_answer(api, seed):
    run, other = await seed.run("running"), await seed.run("running")
    expired, open_pause = await seed.pause(run, open_for_s=-1), await seed.pause(run)

    def answer(run, pause, answer="yes"):
        return api.post(f"/v1/runs/{run.id}/pauses/{pause.id}", json={"answer": answer})

    assert answer(run, expired).json() == {"detail": "This question has expired."}
    assert answer(other, open_pause).status_code == 404
    assert answer(run, open_pause, "timeout").status_code == 422
    assert answers(api, run) == [(None, None)] * 2
    assert [p["pause_id"] for p in api.get(f"/v1/runs/{run.id}").json()["pauses"]] == [
        open_pause.id
    ]


async def test_continue_never_guesses(api, seed):
    run = await seed.run("running")
    await seed.pause(run, kind="unknown_action")
    none = api.post(f"/v1/workflows/runs/{run.id}/continue")
    await seed.pause(run), await seed.pause(run)
    two = api.post(f"/v1/workflows/runs/{run.id}/continue")

    assert (none.status_code, two.status_code) == (409, 409)
    assert answers(api, run) == [(None, None)] * 3


async def test_the_link_shows_text_as_text_and_acts_once_on_post(api, anonymous, seed):
    markup = '<i>"x"</i>'
    run = await seed.run("running", title=markup)
    pause = await seed.pause(run, question=markup, yes_label=markup, no_label=markup)
    url = links.pause_url(seed.platform.settings, pause)

    page = anonymous.get(f"{url}&answer=yes")

    assert page.text.count("&lt;i&gt;&quot;x&quot;&lt;/i&gt;") == 4
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert page.headers["referrer-policy"] == "no-referrer"
    assert page.headers["cache-control"] == "no-store"
    for form in ({}, {"answer": "maybe"}, {"answer": "yes", "comment": "x" * 10_001}):
        assert "Nothing was recorded" in anonymous.post(url, data=form).text
    assert answers(api, run) == [(None, None)]

    first = anonymous.post(url, data={"answer": "no", "comment": "Too\r\ndear\0"})
    assert (first.status_code, markup in first.text) == (200, False)
    for again in (anonymous.get(url), anonymous.post(url, data={"answer": "yes"})):
        assert (again.status_code, "already been answered" in again.text) == (409, True)
        assert (markup in again.text, "<form" in again.text) == (False, False)
    assert answers(api, run) == [("no", "Too\ndear")]


async def test_a_changed_or_expired_link_is_told_so(api, anonymous, seed):
    run = await seed.run("running")
    pause, other = await seed.pause(run), await seed.pause(run)
    expired = await seed.pause(run, open_for_s=-5)
    url = httpx.URL(links.pause_url(seed.platform.settings, pause))
    as_artifact = httpx.URL(links.artifact_url(seed.platform.settings, pause))
    changed = [url.copy_set_param(name, "1é") for name in ("org", "expires", "signature")]
    changed += [url.copy_with(path=f"/pauses/{other.id}"), url.copy_with(query=None)]
    changed.append(url.copy_with(query=as_artifact.query))
    told = dict.fromkeys(changed, "not valid")
    told[links.pause_url(seed.platform.settings, expired)] = "expired"

    for link, reason in told.items():
        for reply in (anonymous.get(link), anonymous.post(link, data={"answer": "yes"})):
            assert (reply.is_client_error, reason in reply.text) == (True, True), link
            assert "Send it?" not in reply.text
    assert answers(api, run) == [(None, None)] * 3
