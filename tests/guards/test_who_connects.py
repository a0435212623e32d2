"""No service opens a connection but through the egress package, or in a module named here."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
CONNECTING = re.compile(
    r"""httpx2?\.(\w*Client|\w*Transport|get|post|put|patch|delete|head|request|stream)
    | (requests|urllib3|aiohttp|boto3|botocore|azure|onepassword|hvac|litellm|python_socks)(\..*)?
    | (urllib\.request|http\.client|ftplib|poplib|xmlrpc)(\..*)? | minio\.Minio
    | smtplib\.[SL]MTP\w* | imaplib\.IMAP4\w* | asyncssh\.(connect\w*|get_server_host_key)
    | websockets\..*connect | socket\.socket
    | .*\.(open_connection|create_connection|sock_connect|create_datagram_endpoint)
    | .*\.(connect_over_cdp|launch|launch_persistent_context) | .*(browser|request)\.new_context
    | .*(page|context)\.request\.\w+ | .*route\.fetch""",
    re.VERBOSE,
)
MAY_CONNECT = {
    "gofer_common/egress/": "the policy itself",
    "gofer_common/store.py": "the operator's object store",
    "gofer_common/mail/connection.py": "addresses that the policy resolved, or the operator's",
    "gofer_common/mail/imap.py": "on a socket from mail/connection.py",
    "gofer_orchestrator/mail/smtp.py": "on a socket from mail/connection.py",
    "gofer_orchestrator/storage/host_keys.py": "an address that the policy resolved",
    "gofer_orchestrator/storage/sftp.py": "an address that the policy resolved",
    "gofer_llm/providers.py": "the operator's models",
    "gofer_api/mcp/http.py": "this same api",
    "gofer_api/script/parts/": "the text of an exported script, which its user runs",
    "gofer_vault/login.py": "the operator's Vault",
    "gofer_vault/outside/aws.py": "through the policy's proxy",
    "gofer_vault/outside/azure.py": "through the policy's proxy",
    "gofer_vault/outside/onepassword.py": "1Password's own domains",
    "gofer_browser/chromium.py": "through the policy's proxy",
    "gofer_browser/borrowed.py": "through the policy's proxy",
    "gofer_browser/jail.py": "Unix sockets of a jail that has no network",
    "gofer_browser/jail_relay.py": "inside that jail",
}


def used_names(tree):
    """What is called or inherited from, with imports spelled out."""
    imported = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {each.asname or each.name: module + each.name for each in node.names}
    for node in ast.walk(tree):
        for used in [node.func] if isinstance(node, ast.Call) else getattr(node, "bases", []):
            first, dot, rest = ast.unparse(used).partition(".")
            yield imported.get(first, first) + dot + rest


def test_only_the_named_modules_connect():
    connecting = {}
    for package in [*ROOT.glob("services/*/gofer_*"), ROOT / "libs/common/gofer_common"]:
        for path in package.rglob("*.py"):
            name = path.relative_to(package.parent).as_posix()
            place = next((each for each in MAY_CONNECT if name.startswith(each)), name)
            if calls := list(filter(CONNECTING.fullmatch, used_names(ast.parse(path.read_text())))):
                connecting[place] = calls
    assert {place: calls for place, calls in connecting.items() if place not in MAY_CONNECT} == {}
    assert connecting.keys() == MAY_CONNECT.keys()
