"""How a run's workflow is started, by the api and by the reconciler alike."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.operatorservice.v1 import (
    AddSearchAttributesRequest,
    ListSearchAttributesRequest,
)
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, RegisterNamespaceRequest
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import (
    SearchAttributeKey,
    SearchAttributePair,
    TypedSearchAttributes,
    WorkflowIDReusePolicy,
)
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from gofer_common import tls
from gofer_common.errors import UnavailableError
from gofer_common.settings import Settings
from gofer_common.tables import Run

log = logging.getLogger(__name__)

TASK_QUEUE = "gofer"
RUN_WORKFLOW = "Run"
WAKE = "wake"
SEARCHED = tuple(map(SearchAttributeKey.for_keyword, ("GoferOrganization", "GoferAgent")))
_RETENTION = timedelta(days=7)
_NAMESPACE_SPREADS_S = 20  # a new one reaches the server's caches late
_NOT_SPREAD_YET = (RPCStatusCode.NOT_FOUND, RPCStatusCode.UNAVAILABLE)
_SIGNAL_TIMEOUT = timedelta(seconds=3)


@dataclass(frozen=True)
class RunRef:
    """All that Temporal's history holds of a run."""

    org_id: str
    run_id: str
    traceparent: str = ""


def workflow_id(org_id: str, run_id: str) -> str:
    return f"{org_id}/{run_id}"


@cache
def _runtime() -> Runtime:
    """Its native core would write lines of its own form to the console, past the log."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio"))
    logs = LoggingConfig(LoggingConfig.default.filter, forwarding)
    return Runtime(telemetry=TelemetryConfig(logging=logs))


async def connect(settings: Settings) -> Client:
    api_key = settings.temporal_api_key.get_secret_value() or None
    secured: TLSConfig | bool = False
    if settings.temporal_tls or api_key:
        certificate, key = settings.tls_cert_file, settings.tls_key_file
        secured = TLSConfig(
            server_root_ca_cert=tls.roots(settings).encode(),
            client_cert=certificate.read_bytes() if certificate else None,
            client_private_key=key.read_bytes() if key else None,
        )
    address, namespace = settings.temporal_address, settings.temporal_namespace
    try:
        return await Client.connect(
            address, namespace=namespace, api_key=api_key, tls=secured, runtime=_runtime()
        )
    except RuntimeError as error:
        raise UnavailableError(f"Temporal (GOFER_TEMPORAL_ADDRESS) refused: {error}") from None


async def prepare(settings: Settings) -> None:
    """Create the namespace and the search attributes, where they are missing."""
    client, namespace = await connect(settings), settings.temporal_namespace
    service = client.workflow_service
    try:
        await service.describe_namespace(DescribeNamespaceRequest(namespace=namespace))
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise UnavailableError(f"Temporal refused the namespace {namespace}: {error}") from None
        new = RegisterNamespaceRequest(namespace=namespace)
        new.workflow_execution_retention_period.FromTimedelta(_RETENTION)
        await service.register_namespace(new)
    try:
        await _add_search_attributes(client)
    except RPCError as error:  # Temporal Cloud takes them only through its own console
        names = " and ".join(key.name for key in SEARCHED)
        log.warning("Add the Keyword search attributes %s to Temporal yourself: %s", names, error)


async def _add_search_attributes(client: Client) -> None:
    operator, namespace = client.operator_service, client.namespace
    for tries_left in range(_NAMESPACE_SPREADS_S, -1, -1):
        try:
            asked = ListSearchAttributesRequest(namespace=namespace)
            known = (await operator.list_search_attributes(asked)).custom_attributes
            keyword = IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD
            if missing := {key.name: keyword for key in SEARCHED if key.name not in known}:
                added = AddSearchAttributesRequest(namespace=namespace, search_attributes=missing)
                await operator.add_search_attributes(added)
            return
        except RPCError as error:
            if not tries_left or error.status not in _NOT_SPREAD_YET:
                raise
            await asyncio.sleep(1)


def searched(found: TypedSearchAttributes) -> TypedSearchAttributes:
    """Gofer's own among a workflow's attributes, for its children."""
    return TypedSearchAttributes([pair for pair in found if pair.key in SEARCHED])


async def start_run(client: Client, run: Run) -> None:
    """Starting a run twice has no effect."""
    values = zip(SEARCHED, (run.org_id, run.agent_id), strict=True)
    pairs = [SearchAttributePair(key, value) for key, value in values if value]
    try:
        await _start(client, run, TypedSearchAttributes(pairs))
    except RPCError as error:
        if error.status != RPCStatusCode.INVALID_ARGUMENT:
            raise
        await _start(client, run, None)  # a namespace that lacks them must not stop a run


async def _start(client: Client, run: Run, attributes: TypedSearchAttributes | None) -> None:
    with suppress(WorkflowAlreadyStartedError):
        await client.start_workflow(
            RUN_WORKFLOW,
            args=[RunRef(run.org_id, run.id, run.traceparent), None],
            id=workflow_id(run.org_id, run.id),
            task_queue=TASK_QUEUE,
            id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
            search_attributes=attributes,
        )


async def status_of(client: Client, run: Run) -> WorkflowExecutionStatus | None:
    """None if Temporal has no workflow for it."""
    try:
        handle = client.get_workflow_handle(workflow_id(run.org_id, run.id))
        return (await handle.describe(rpc_timeout=_SIGNAL_TIMEOUT)).status
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        return None


async def wake(client: Client, waiting_workflow_id: str) -> None:
    """End a wait early. A lost signal only delays it: a waiting block looks again each minute."""
    with suppress(RPCError):
        handle = client.get_workflow_handle(waiting_workflow_id)
        await handle.signal(WAKE, rpc_timeout=_SIGNAL_TIMEOUT)
