"""Options of Skyvern's requests, by what they bring about."""

from io import BytesIO

import pytest
from PIL import Image

from tests.support import agents, runs
from tests.support.agents import block
from tests.support.model import done

pytestmark = pytest.mark.slow


def test_max_screenshot_scrolls_shows_more_of_the_page(api, anonymous, site, model):
    site["/"] = "<h1>Top</h1><div style='height:9000px'></div>"
    model.brain = lambda view: done("Top")

    def height(**options):
        run_id = runs.complete(api, "Look", site.url, **options)["run_id"]
        wanted = {"artifact_type": "screenshot_action"}
        [picture] = api.get(f"/v1/runs/{run_id}/artifacts", params=wanted).json()
        return Image.open(BytesIO(anonymous.get(picture["signed_url"]).content)).height

    assert height(max_screenshot_scrolls=2) == 3 * height()


def test_the_steps_header_limits_an_agents_blocks_and_a_retry(api, site, model):
    site["/"] = "<input aria-label=Name>"
    model.brain = lambda view: [view.do("hover", "Name")]
    agent = agents.save(api, [block("navigation", "go", url=site.url, navigation_goal="Go")])

    def steps(path, limit, **body):
        started = api.post(path, json=body or None, headers={"x-max-steps-override": str(limit)})
        return runs.wait(api, started.json()["run_id"])

    first = steps("/v1/run/workflows", 1, workflow_id=agent)
    again = steps(f"/v1/workflows/runs/{first['run_id']}/retry", 2)
    assert [(run["step_count"], run["failure_category"]) for run in (first, again)] == [
        (1, "max_steps"),
        (2, "max_steps"),
    ]


def test_a_published_task_keeps_its_files_and_seals_its_headers(api, site, model):
    site["/"], model.brain = "Hello", lambda view: done("Hello")
    upload = api.post("/v1/upload_file", files={"file": ("cv.txt", b"life")}).json()["s3_uri"]
    options = {"files": [upload], "extra_http_headers": {"x-token": "hunter2hunter2"}}
    task = runs.complete(api, "Look", site.url, publish_workflow=True, **options)
    agent = task["run_request"]["published_agent_id"]
    site.requests.clear()

    agents.complete(api, agent)

    assert site.received("/", "GET")[0].headers["x-token"] == "hunter2hunter2"
    assert "cv.txt" in model.views[-1].text
    assert "hunter2" not in api.get(f"/v1/agents/{agent}").text
