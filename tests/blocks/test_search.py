import json

import pytest

from gofer_common.errors import InvalidError
from gofer_orchestrator.search import sites
from tests.support import agents
from tests.support.agents import block
from tests.support.google import answer

SERPAPI_KEY, EXA_KEY = "serpapi-key-0123", "exa-key-0123"
BUSY = answer({"error": f"Try later, {SERPAPI_KEY}"}, 503, **{"Retry-After": 0})


@pytest.fixture
def search(stack, api, site):
    """Runs one block, and returns its output. Both providers are at `site`."""
    settings = {"GOFER_SERPAPI_URL": site.url, "GOFER_EXA_URL": site.url}
    settings |= {"SERPAPI_API_KEY": SERPAPI_KEY, "EXA_API_KEY": EXA_KEY}
    stack.configure(**settings)

    def run(query="annual report", agent=None, **fields):
        blocks = [block("web_search", "s", query=query, **fields)]
        run.result = agents.run(api, agents.save(api, blocks, **agent or {}))
        assert SERPAPI_KEY not in (text := json.dumps(run.result)) and EXA_KEY not in text
        return run.result["output"]["s_output"]

    yield run
    stack.configure(**dict.fromkeys(settings))


def page(*links, more=False):
    found = {"search_metadata": {"status": "Success"}, "search_parameters": {"k": SERPAPI_KEY}}
    if not links:
        return answer(found | {"error": "Google hasn't returned any results for this query."})
    found["organic_results"] = [{"title": "T", "link": link, "snippet": "S"} for link in links]
    return answer(found | ({"serpapi_pagination": {"next": "https://…"}} if more else {}))


def numbered(request):
    start = int(request.query["start"])
    return page(*(f"https://a.test/{n}" for n in range(max(start - 1, 0), start + 10)), more=True)


def links(output):
    return [result["link"] for result in output["results"]]


def test_google_is_paged_and_a_later_failure_keeps_what_it_has(search, site):
    site["/search.json"] = numbered
    output = search(num_results=25)

    assert links(output) == [f"https://a.test/{n}" for n in range(25)]
    assert output["results"][24] == {
        **{"title": "T", "link": "https://a.test/24", "snippet": "S"},
        **{"display_link": "a.test", "position": 25},
    }
    assert (output["provider"], output["total_count"], output["prompt_output"]) == (
        "google",
        25,
        None,
    )
    assert len(output["raw_response"]["pages"]) == 3
    assert site.requests[0].query["api_key"] == SERPAPI_KEY

    site["/search.json"] = lambda r: numbered(r) if r.query["start"] == "0" else BUSY
    assert search(num_results=25)["total_count"] == 10
    assert (search.result["status"], site.received("/search")) == ("completed", [])


def test_results_outside_the_site_are_removed_and_the_search_is_repeated_twice(search, site):
    inside, outside = "https://www.a.test/docs/1", ("https://a.test/blog", "https://nota.test/docs")
    site["/search.json"] = lambda r: page(*outside, *[inside] * ("no_cache" in r.query))
    assert links(search("site:a.test/docs report")) == [inside]

    site.requests.clear()
    site["/search.json"] = page(*outside, more=True)
    assert (links(search("site:b.test report")), len(site.requests)) == ([], 3)


@pytest.mark.parametrize(
    "query",
    [
        'site:a.test "x"',
        "(x) site:a.test",
        "site:a.test x | y",
        "site:a.test x OR y",
        "site:a.test site:b.test",
        "-site:a.test x",
        "website:a.test",
    ],
)
def test_only_a_plain_filter_is_enforced_for_google(query):
    assert sites.for_google(query) is None


@pytest.mark.parametrize(
    "query",
    [
        "site:a.test/docs",
        "-site:a.test x",
        "site:a.test site:b.test",
        "site:a.test OR x",
        '"on site:a.test now"',
        "site: x",
    ],
)
def test_exa_never_widens_a_filter(query):
    with pytest.raises(InvalidError, match="one site:domain"):
        sites.for_exa(query)


def test_auto_tries_exa_only_when_google_fails(search, site, stack):
    urls = ["https://a.test/1", "https://a.test/2"]
    site["POST /search"] = answer({"results": [{"url": url, "title": None} for url in urls]})
    site["POST /contents"] = answer({"results": [{"url": urls[1], "highlights": ["a", "b"]}]})
    site["/search.json"] = page()
    assert (search()["provider"], search.result["status"]) == ("google", "completed")

    site["/search.json"] = BUSY
    assert "SerpAPI answered 503" in search(provider="google")["failure_reason"]
    assert site.received("/search") == []
    output = search("site:a.test annual report", num_results=5)
    (asked,) = site.received("/search")
    assert (output["provider"], [r["snippet"] for r in output["results"]]) == ("exa", ["", "a b"])
    assert asked.headers["x-api-key"] == EXA_KEY
    assert json.loads(asked.body) == {
        **{"query": "annual report", "numResults": 5},
        **{"type": "auto", "includeDomains": ["a.test"]},
    }

    site["POST /contents"] = answer({"error": f"Bad {EXA_KEY}"}, 400)
    assert [r["snippet"] for r in search(provider="exa")["results"]] == ["", ""]
    stack.configure(EXA_API_KEY=None)
    assert (search()["provider"], search.result["status"]) == ("google", "failed")
    assert "gofer config set EXA_API_KEY" in search(provider="exa")["failure_reason"]


def test_a_prompt_or_a_schema_processes_the_results(search, site, model):
    site["/search.json"] = lambda r: page(*["https://a.test/1"] * (r.query["q"] != "nothing"))
    schema = {"type": "array", "items": {"type": "integer"}}
    model.brain = lambda v: {"answer": [1] if "integer" in v.system else v.text[-2:]}

    assert search("nothing", prompt="Sum up")["prompt_output"] == "[]"
    assert search(json_schema=schema)["prompt_output"] == [1]

    model.reset()
    model.brain = lambda view: {"answer": "no list"}
    output = search(prompt="Count", json_schema=schema)
    assert (output["status"], output["total_count"], len(model.views)) == ("failed", 1, 2)


def matching(*words):
    def brain(view):
        codes = json.loads(view.text.splitlines()[0].removeprefix("Error codes: "))
        found = [code for code, meaning in codes.items() if any(w in meaning for w in words)]
        return {"errors": [{"error_code": code, "reasoning": "It fits."} for code in found]}

    return brain


def test_a_matching_code_terminates_a_successful_search(search, site, model):
    site["/search.json"] = page()
    model.brain = matching("no results")

    output = search(no_results_error_code="EMPTY", no_match_error_code="MISS")
    assert (output["status"], output["results"]) == ("terminated", [])
    assert (output["failure_reason"], output["failure_category"]) == (
        "EMPTY: It fits.",
        "error_code",
    )
    assert [error["error_code"] for error in search.result["errors"]] == ["EMPTY"]

    agent = {"error_code_mapping": {"EMPTY": "There are no results"}}
    search(agent=agent, no_results_error_code="EMPTY", error_code_mapping={"EMPTY": "Never"})
    assert search.result["status"] == "completed"
    search(agent=agent, continue_on_failure=True)
    assert (search.result["status"], len(search.result["errors"])) == ("completed", 1)
    model.brain = lambda view: "not JSON"
    assert "status" not in search("other", agent=agent)


def test_a_code_attaches_to_a_failure_before_the_search(search, site, model):
    model.brain = matching("broken")
    for meaning, count in (("The query is broken", 1), ("Never", 0)):
        model.views.clear()
        output = search("{{ 1 / 0 }}", error_code_mapping={"BAD": meaning})
        assert (output["status"], output["query"], output["results"]) == (
            "failed",
            "{{ 1 / 0 }}",
            [],
        )
        assert (len(output["errors"]), len(model.views)) == (count, 1)
        assert "It fits" not in output["failure_reason"]
    assert site.requests == []
