"""An organization: its people, keys, model and spending."""

from datetime import date, datetime
from typing import Any

from pydantic import Field

from gofer.models.base import Model


class Cap(Model):
    scope: str  # day or month
    measure: str  # cost_usd, tokens, model_calls or minutes
    limit: float
    used: float
    set_by: str  # operator or organization


class Member(Model):
    member_id: str
    email: str | None
    role: str
    is_owner: bool


class Invitation(Model):
    member: Member
    link: str  # signs the member in, once


class ApiKey(Model):
    api_key_id: str
    name: str
    ending: str
    created_at: datetime


class NewApiKey(ApiKey):
    api_key: str = Field(repr=False)  # shown only now


class IssuedKey(Model):
    organization_id: str
    name: str  # the organization's
    api_key: str = Field(repr=False)


class ModelStatus(Model):
    models: list[str]
    can_change: bool


class DayOfUsage(Model):
    day: date
    runs: int
    completed: int
    median_seconds: float | None
    model_calls: int
    cost_usd: float
    saved_calls: int
    saved_usd: float


class Organization(Model):
    organization_id: str
    name: str
    created_at: datetime
    deleted_at: datetime | None


class Standing(Model):
    quotas: dict[str, float | None]  # None is no limit
    used: dict[str, float]


class UsageRow(Model):
    day: date
    organization_id: str
    organization: str
    runs: int
    run_seconds: float
    model_calls: int
    tokens: int
    cost_usd: float
    own_cost_usd: float


class AuditEntry(Model):
    audit_id: str
    organization_id: str | None
    actor: str
    action: str
    target: str
    status: int
    address: str
    created_at: datetime


class OwnModel(Model):
    id: str
    config: dict[str, Any]
