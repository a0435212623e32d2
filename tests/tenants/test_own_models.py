import pytest

from tests.support import agents
from tests.support.agents import block
from tests.support.model import ScriptedModel
from tests.support.site import Response

KEY = "sk-the-tenants-own"
ASK = block("text_prompt", "ask", prompt="Greet")


@pytest.fixture
def own():
    server = ScriptedModel()
    server.brain = lambda view: {"answer": "From their own"}
    yield server
    server.close()


def config(url, **fields):
    named = {"display_name": "Ours", "provider": "openai_compatible", "model_name": "large"}
    return {"config": named | {"api_base": url, "api_key": KEY} | fields}


def answer(api, **fields):
    return agents.complete(api, agents.save(api, [ASK], **fields))["output"]["ask_output"]


def test_a_tenant_runs_on_its_own_model_and_key(new_tenant, model, own):
    model.brain = lambda view: {"answer": "From the operator's"}
    api, other = new_tenant(), new_tenant()
    made = api.post("/v1/custom-llms", json=config(own.url, temperature=0.5))
    model_id = made.json()["custom_llm"]["id"]

    assert answer(api, model={"model_name": "Ours"}) == {"llm_response": "From their own"}
    assert answer(api) == {"llm_response": "From the operator's"}
    api.put(f"/v1/custom-llms/{model_id}", json=config(own.url, api_key=None, is_default=True))
    api.post("/v1/model/test").raise_for_status()

    assert [r.headers["authorization"] for r in own._site.requests] == [f"Bearer {KEY}"] * 2
    assert b'"temperature":0.5' in own._site.requests[0].body
    assert KEY not in made.text + api.get("/v1/custom-llms").text
    [day] = api.get("/v1/usage/export").json()
    assert day["own_cost_usd"] == pytest.approx(day["cost_usd"] * 2 / 3)
    borrowed = agents.run(other, agents.save(other, [ASK], model={"model_name": model_id}))
    assert "no route or configured model" in borrowed["failure_reason"]


def test_its_address_is_under_the_egress_policy(new_tenant, stack):
    api = new_tenant()
    api.post("/v1/custom-llms", json=config(stack.base_url, is_default=True)).raise_for_status()
    assert "one of Gofer's own servers" in api.post("/v1/model/test").json()["detail"]


def test_a_refusal_names_the_tenants_setting_and_not_its_key(new_tenant, site):
    site["POST /chat/completions"] = Response(f"{KEY} is not allowed", 403)
    api = new_tenant()
    api.post("/v1/custom-llms", json=config(site.url, is_default=True))

    detail = api.post("/v1/model/test").json()["detail"]

    assert "`api_key` of the organization's model 'Ours'" in detail
    assert KEY not in detail


def test_no_key_goes_where_it_was_not_meant_for(new_tenant, site):
    api = new_tenant()
    made = api.post("/v1/custom-llms", json=config(site.url)).json()["custom_llm"]
    path = f"/v1/custom-llms/{made['id']}"

    for refused in (
        api.put(path, json=config(f"{site.url}/elsewhere", api_key=None)),
        api.put(path, json=config(None, provider="openai", api_key="os.environ/OPENAI_API_KEY")),
        api.put(path, json=config(site.url, provider="anthropic")),
        api.post("/v1/custom-llms", json=config(None, provider="openai", api_key=None)),
    ):
        assert refused.status_code == 422, refused.text
