"""What each service may say on the bus, and which secrets it is given.

NATS's users are made from this table, for the local stack too, and the manifests are tested
against it. After a change: `gofer deploy nats-config > deploy/nats.conf`. It imports little, since
the local stack reads it while the services still load.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gofer_common.settings import Settings

EVENT_STREAM = "GOFER_EVENTS"
CONFIG_UPDATED = "gofer.config.updated"

_ALWAYS = ("database_url", "nats_password", "s3_access_key", "s3_secret_key")
_PURGE = f"$JS.API.STREAM.PURGE.{EVENT_STREAM}"  # a deleted run's events


def inbox_prefix(service: str) -> str:
    return f"_INBOX.{service}"


@dataclass(frozen=True)
class Access:
    serves: str = ""  # the `service` of the bus's methods that it answers
    calls: Mapping[str, str] = field(default_factory=dict)  # methods' names, by their `service`
    publishes: tuple[str, ...] = ()
    hears: tuple[str, ...] = ()
    secrets: tuple[str, ...] = _ALWAYS  # fields of Settings

    @property
    def uses_temporal(self) -> bool:
        return "temporal_api_key" in self.secrets


ACCESS = {
    "vault": Access(
        serves="vault",
        calls={"vault": "sign"},
        secrets=(*_ALWAYS, "vault_token", "vault_role_id", "vault_secret_id"),
    ),
    "llm-gateway": Access(
        serves="llm", calls={"vault": "provider_key model_key"}, hears=(CONFIG_UPDATED,)
    ),
    "browser-worker": Access(
        serves="browser",
        calls={"vault": "reveal to_mask release passkey enroll data_key proxies"},
        publishes=("gofer.tunnel.*.*.api",),
        hears=("gofer.tunnel.*.*.worker",),
    ),
    "orchestrator": Access(
        serves="orchestrator",
        calls={
            "browser": "open enter begin observe act choose recall read verify use_account "
            "checkpoint restore save close end",
            "llm": "route complete",
            "vault": "seal forget forget_all reveal locate sign data_key config_secret proxies",
        },
        publishes=("gofer.events.*.*", _PURGE),
        secrets=(*_ALWAYS, "temporal_api_key", "link_secret", "mailpit_smtp_url"),
    ),
    "api": Access(
        calls={
            "browser": "open save end watch attach start_teaching save_teaching end_teaching",
            "llm": "route complete",
            "orchestrator": "check schema suggest_schema driven_ready driven_look driven_steer "
            "driven_release",
            "vault": "seal forget push_code sign data_key proxies webhook_secret "
            "rotate_webhook_secret",
        },
        publishes=(
            CONFIG_UPDATED,
            "gofer.tunnel.*.*.worker",
            f"{inbox_prefix('browser-worker')}.>",  # to acknowledge a tunnel's messages
            f"$JS.API.CONSUMER.CREATE.{EVENT_STREAM}",
            f"$JS.API.CONSUMER.*.{EVENT_STREAM}.>",
            f"$JS.API.STREAM.MSG.GET.{EVENT_STREAM}",
            _PURGE,
            f"$JS.FC.{EVENT_STREAM}.>",
        ),
        hears=("gofer.tunnel.*.*.api", "gofer.events.*.*"),
        secrets=(*_ALWAYS, "temporal_api_key", "link_secret", "operator_key"),
    ),
    "migrate": Access(
        publishes=(f"$JS.API.STREAM.CREATE.{EVENT_STREAM}",),
        secrets=(*_ALWAYS, "temporal_api_key"),
    ),
}
SECRETS = frozenset(name for access in ACCESS.values() for name in access.secrets)


def narrowed(settings: "Settings", service: str) -> "Settings":
    """A shallow copy without the secrets that `service` has no use for."""
    unneeded = SECRETS - {*ACCESS[service].secrets}
    fields = type(settings).model_fields
    blank = {name: fields[name].get_default(call_default_factory=True) for name in unneeded}
    return settings.model_copy(update=blank)


def permissions(service: str) -> dict[str, list[str]]:
    """It hears only its own inbox, so no reply to another service, with a secret in it."""
    own = ACCESS[service]
    asked = [f"gofer.{to}.{name}.>" for to, names in own.calls.items() for name in names.split()]
    replies = [f"{inbox_prefix('*')}.>"] if own.serves else []  # to addresses that it is told
    served = [f"gofer.{own.serves}.>"] if own.serves else []
    return {
        "publish": [*asked, *replies, *own.publishes],
        "subscribe": [f"{inbox_prefix(service)}.>", *served, *own.hears],
    }


def password_variable(service: str) -> str:
    return f"NATS_{service.upper().replace('-', '_')}_PASSWORD"


def nats_authorization(password_of: Callable[[str], str], *other_users: str) -> str:
    """That block of NATS's configuration. The arguments are in NATS's own syntax."""
    lines = ["authorization {", "  users: [", *other_users]
    for service in ACCESS:
        lines.append(f'    {{ user: "{service}", password: {password_of(service)}, permissions: {{')
        for verb, subjects in permissions(service).items():
            lines += [f"      {verb}: [", *(f'        "{each}"' for each in subjects), "      ]"]
        lines.append("    }}")
    return "\n".join([*lines, "  ]", "}"])
