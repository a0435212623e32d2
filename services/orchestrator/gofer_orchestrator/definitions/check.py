"""Checks an agent file, and reports all of its faults at once. It needs no running stack."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import JsonValue

from gofer_common import sealed, tags, timetable
from gofer_common.agent_files import Fault
from gofer_common.contracts.agent import (
    Agent,
    AgentDefinition,
    CheckedAgent,
    CredentialParameter,
    InputParameter,
)
from gofer_common.egress import check_url
from gofer_common.errors import InvalidError
from gofer_orchestrator import written_urls
from gofer_orchestrator.blocks.validation import Validation
from gofer_orchestrator.definitions import naming, reading
from gofer_orchestrator.definitions.fields import Fitter
from gofer_orchestrator.definitions.flow import Flow, Scope
from gofer_orchestrator.definitions.parameters import Declared, check_sources, read_parameters
from gofer_orchestrator.definitions.report import Path, Report
from gofer_orchestrator.definitions.tree import MAX_BLOCKS, Node, read_blocks, walk
from gofer_orchestrator.definitions.uses import Uses, strings
from gofer_orchestrator.spelling import nearest

MAX_PARAMETERS = 500

_DEFINITION = "workflow_definition"
_WRAP_IT = "Wrap it: `title: …`, then `workflow_definition:` with `parameters: []` and `blocks:`."


@dataclass
class Examined:
    report: Report = field(default_factory=Report)
    agent: Agent | None = None
    extras: dict[str, JsonValue] = field(default_factory=dict)
    credentials: list[tuple[Path, str]] = field(default_factory=list)  # each that it names
    credential_ids: list[str] = field(default_factory=list)  # those that every run is granted
    written_urls: list[str] = field(default_factory=list)

    def result(self) -> CheckedAgent:
        faults, warnings = (
            sorted(found, key=lambda each: each.line or 10**9)
            for found in (self.report.faults, self.report.warnings)
        )
        if faults:
            return CheckedAgent(faults=faults, warnings=warnings)
        return CheckedAgent(
            agent=self.agent,
            warnings=warnings,
            extras=self.extras,
            credential_ids=list(dict.fromkeys(self.credential_ids)),
            written_urls=list(dict.fromkeys(self.written_urls)),
        )


def check(source: JsonValue) -> CheckedAgent:
    """`source` is YAML or JSON text, or a parsed document. Secrets in it are not sealed."""
    return examine(source).result()


def examine(source: JsonValue) -> Examined:
    examined = Examined()
    report = examined.report
    try:
        is_text = isinstance(source, str)
        document = (
            reading.read_text(str(source), report) if is_text else reading.read_document(source)
        )
    except reading.UnreadableError as error:
        fault = Fault(place="", line=error.line, message=str(error), suggestion=error.hint)
        report.faults.append(fault)
        return examined
    if isinstance(document, list):
        report.fault((), "This is a list of blocks, not an agent.", _WRAP_IT)
    elif not isinstance(document, dict):
        report.fault((), "The file holds no agent.", "Give a title and a workflow_definition.")
    elif "blocks" in document and _DEFINITION not in document:
        report.fault(("blocks",), "blocks belongs under workflow_definition.", _WRAP_IT)
    else:
        if is_text and isinstance(definition := document.get(_DEFINITION), dict):
            document[_DEFINITION] = naming.repair(definition, (_DEFINITION,), report)
        _examine_agent(document, examined)
    return examined


def _examine_agent(document: dict[str, Any], examined: Examined) -> None:
    report = examined.report
    fitter = Fitter(report)
    fields = fitter.tidy(Agent, document, ())
    definition = given if isinstance(given := fields.get(_DEFINITION), dict) else {}
    declared = read_parameters(definition.get("parameters"), (_DEFINITION, "parameters"), report)
    top = read_blocks(definition.get("blocks"), (_DEFINITION, "blocks"), report)
    # Those two lists have been checked member by member.
    lists: dict[str, Any] = {
        key: [] for key in ("parameters", "blocks") if isinstance(definition.get(key), list)
    }
    agent = fitter.validate(
        Agent, fields | ({_DEFINITION: definition | lists} if lists else {}), ()
    )

    nodes = list(walk(top))
    if len(nodes) > MAX_BLOCKS or len(declared) > MAX_PARAMETERS:
        limits = f"An agent has at most {MAX_BLOCKS} blocks and {MAX_PARAMETERS} parameters."
        return report.fault((_DEFINITION,), limits, "Split it into agents that trigger each other.")
    naming.check_names(nodes, declared, report)
    check_sources(declared, [node.label for node in nodes], report)
    last = definition.get("finally_block_label")
    uses = Uses(nodes, declared, report)
    for node, scope in Flow(top, last if isinstance(last, str) else None, report).scopes.items():
        uses.of_block(node, scope)
        _check_page(node, scope, report)
    _check_settings(fields, definition, nodes, declared, uses, report)

    try:
        tags.from_file(document.get("tags") or [])
    except InvalidError as error:
        report.fault(("tags",), str(error))

    examined.credentials = [named for each in declared for named in each.credentials]
    if agent and not report.faults:
        _complete(agent.workflow_definition, top, declared)
        examined.agent = agent
        examined.extras = {
            k: v for k, v in document.items() if k not in Agent.model_fields and v is not None
        }
        _collect(examined, nodes, declared)
    return None


def _check_page(node: Node, scope: Scope, report: Report) -> None:
    needs_page = isinstance(node.block, Validation) and not node.block.without_page_information
    # A block with a fault of its own may be the one that is meant to open it.
    if needs_page and all(each.block and not each.block.may_open_page for each in scope.earlier):
        report.fault(
            node.path,
            "A validation can't be the first browser block: no page is open yet.",
            "Put a goto_url block before it, or set without_page_information: true.",
        )


def _check_settings(
    fields: dict[str, Any],
    definition: dict[str, Any],
    nodes: list[Node],
    declared: list[Declared],
    uses: Uses,
    report: Report,
) -> None:
    inputs = [d.key for d in declared if isinstance(d.parameter, InputParameter | None)]
    for key in ("sequential_key", "browser_profile_key"):
        for path, text in strings(fields.get(key), (key,)):
            uses.template(path, text, dict.fromkeys(inputs))
    # These are rendered for each block, so any block's names may be meant.
    anywhere = uses.names(Scope(frozenset(nodes), loops=tuple(n for n in nodes if n.children)))
    for key in ("workflow_system_prompt", "error_code_mapping"):
        for path, text in strings(definition.get(key), (_DEFINITION, key)):
            uses.template(path, text, anywhere)
    for each in declared:
        for path, text in each.candidates:
            uses.template(path, text, anywhere)
    if isinstance(webhook := fields.get("webhook_callback_url"), str):
        try:
            check_url(webhook)
        except InvalidError:
            message = "webhook_callback_url is no web address."
            report.fault(("webhook_callback_url",), message, "Start it with https://.")
    settings = definition.get("browser_settings")
    zone = settings.get("timezone_id") if isinstance(settings, dict) else None
    if isinstance(zone, str) and zone not in timetable.zones():
        meant = nearest(zone, timetable.zones(), 0.6)
        report.fault(
            (_DEFINITION, "browser_settings", "timezone_id"),
            f"There is no time zone {zone}.",
            f"Did you mean {meant}?" if meant else "Use a name such as America/New_York.",
        )


def _complete(definition: AgentDefinition, top: list[Node], declared: list[Declared]) -> None:
    definition.parameters = [each.parameter for each in declared]  # type: ignore[misc]
    definition.blocks = [node.stored() for node in top]
    if any(node.next_block_label or node.branches for node in walk(top)):
        definition.version = 2


def _collect(examined: Examined, nodes: list[Node], declared: list[Declared]) -> None:
    """The secrets that the agent names, and the sites that they may go to."""
    for each in declared:
        if isinstance(each.parameter, CredentialParameter):
            examined.credential_ids += each.parameter.fixed_ids
        elif isinstance(each.parameter, InputParameter):
            for _, text in strings(each.parameter.default_value, ()):
                examined.written_urls += written_urls.in_text(text)
    keys = {each.key for each in declared}
    for node in nodes:
        examined.written_urls += node.block.addresses if node.block else []
        for use in node.uses:
            for path, text in strings(use.value, use.path):
                named = [found[1] for found in sealed.PLACEHOLDER.finditer(text)]
                if path[:-1] == node.path and str(path[-1]).endswith("credential_id"):
                    named += [text] if text.startswith("cred_") and text not in keys else []
                examined.credentials += [(path, each) for each in named]
                examined.credential_ids += named
                if path == (*node.path, "url"):
                    url = None if text in keys else written_urls.in_field(text)
                    examined.written_urls += filter(None, [url])
                elif path[:-1] == node.path and path[-1] != "body":
                    examined.written_urls += written_urls.in_text(text)
