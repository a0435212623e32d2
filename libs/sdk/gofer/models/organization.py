"""An organization: its people, keys, model and spending."""

from datetime import date, datetime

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
