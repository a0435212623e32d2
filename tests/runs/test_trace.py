import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support import runs
from tests.support.model import done
from tests.support.stack import Stack


@pytest.mark.slow
def test_one_trace_follows_a_run_through_all_five_services(tmp_path, site, new_site, model_server):
    collector = new_site()
    collector["POST /v1/traces"] = ""
    site["/"] = "<form method=post><input aria-label=Key type=password name=k><button>Enter"
    site["POST /"] = "Welcome"
    model_server.reset()
    model_server.brain = lambda view: (
        done("Welcome")
        if "Welcome" in view.page
        else [view.do("fill", "Key", text="{{login.password}}"), view.do("click", "Enter")]
    )
    env = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
        "GOFER_MODEL": "scripted",
        "GOFER_MODEL_BASE_URL": model_server.url,
    }
    with Stack(tmp_path / "home", env) as stack, stack.client(stack.api_key) as api:
        secret = {"username": "ada", "password": "opensesame"}
        body = {"name": "site", "credential_type": "password", "credential": secret}
        credential = api.post("/v1/credentials", json=body).json()["credential_id"]
        trace_id = runs.complete(api, "Enter", site.url, credential_ids=[credential])["trace_id"]

    exports = [request.body for request in collector.received("/v1/traces")]
    services = {
        attribute.value.string_value
        for export in exports
        for service in ExportTraceServiceRequest.FromString(export).resource_spans
        if any(s.trace_id.hex() == trace_id for scope in service.scope_spans for s in scope.spans)
        for attribute in service.resource.attributes
        if attribute.key == "service.name"
    }
    names = ("api", "orchestrator", "browser-worker", "llm-gateway", "vault")
    assert services == {f"gofer-{name}" for name in names}

    # The same run shows that the password is nowhere in the clear: not in a span, nor on disk.
    stored = [path for path in stack.home.rglob("*") if path.is_file()]
    assert len(stored) > 100
    assert not [path for path in stored if b"opensesame" in path.read_bytes()]
    assert not any(b"opensesame" in export for export in exports)
