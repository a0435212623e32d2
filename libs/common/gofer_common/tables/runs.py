"""A run and its record."""

import json
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Index, text
from sqlmodel import Field, col

from gofer_common.tables.base import Moment, Owned, Prose, Searched, now, owing_webhooks

HAS_ERRORS = "errors::text <> '[]'"
PATH_DIGITS = 4  # in a block run's path, for each loop
_SEARCHED_CHARACTERS = 10_000


class Run(Owned, table=True):
    """It is over only once `finished_at` is set: a failed run may have a retry pending."""

    __tablename__ = "runs"
    __table_args__ = (
        Index(
            "runs_by_idempotency_key",
            *("org_id", "idempotency_key"),
            unique=True,
            postgresql_where=text("idempotency_key IS NOT NULL"),
        ),
        Index("runs_by_org", "org_id", "id"),
        owing_webhooks("runs"),
        Index("runs_by_time", "org_id", "created_at", "id"),
        Index("runs_by_agent", "agent_id", "created_at", "id"),
        Index("runs_by_status", "org_id", "status", "created_at", "id"),
        Index("runs_by_type", "org_id", "run_type", "created_at", "id"),
        Index("runs_with_errors", "org_id", "created_at", postgresql_where=text(HAS_ERRORS)),
        Index(
            "runs_by_text",
            *("searched", "id"),
            postgresql_using="gin",
            postgresql_ops={"searched": "gin_trgm_ops", "id": "gin_trgm_ops"},
            postgresql_with={"gin_pending_list_limit": 128},  # each search reads that list whole
        ),
        Index("runs_by_parent", "parent_run_id"),
        Index("runs_by_rerun", "rerun_of", postgresql_where=text("rerun_of IS NOT NULL")),
        Index("runs_open", "org_id", "admitted_at", postgresql_where=text("finished_at IS NULL")),
    )

    run_type: str
    title: str = Field(sa_type=Prose)
    searched: str = Field(default="", sa_type=Prose)  # its title, URL and inputs, case-folded
    status: str = "queued"
    request: dict[str, Any] = Field(sa_type=JSON)  # as the caller sent it, echoed as run_request
    spec: dict[str, Any] = Field(sa_type=JSON)  # a RunSpec
    credential_ids: list[str] = Field(default_factory=list, sa_type=JSON)  # granted to this run
    trusted_urls: list[str] = Field(default_factory=list, sa_type=JSON)  # written by a person
    # Credentials whose password a site turned down: this run types them no more.
    rejected_logins: list[str] = Field(default_factory=list, sa_type=JSON)
    api_key_id: str | None = None  # signs the webhook
    webhook_url: str | None = None
    traceparent: str = ""
    idempotency_key: str | None = None
    request_digest: str | None = None  # of the request that came with that key

    agent_id: str | None = None
    agent_version_id: str | None = None
    sequential_key: str | None = Field(default=None, sa_type=Prose)  # rendered as the run begins
    rerun_of: str | None = None  # what that run finished is kept, not done again
    parent_run_id: str | None = None  # the run whose block triggered this one
    parent_workflow_id: str | None = None  # woken when this run ends
    depth: int = 0
    borrowed_lane: str | None = None  # the parent's browser, when it is shared
    browser_key: str | None = None  # runs with the same one take turns at a kept session
    browser_session_id: str | None = None
    browser_profile_id: str | None = None

    output: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # Packed
    failure_reason: str | None = Field(default=None, sa_type=Prose)
    failure_category: str | None = None
    errors: list[dict[str, Any]] = Field(default_factory=list, sa_type=Searched)
    attempt: int = 1
    retry_pending: bool = False
    # The earlier ones: attempt, status, failure_reason and finished_at of each.
    attempts: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)

    modified_at: datetime = Field(default_factory=now, sa_type=Moment)
    admitted_at: datetime | None = Field(default=None, sa_type=Moment)  # then it has a workflow
    awaits_turn: bool = False  # behind another run of its agent or session: it takes up no place
    started_at: datetime | None = Field(default=None, sa_type=Moment)
    deadline: datetime | None = Field(default=None, sa_type=Moment)  # moves on while paused
    cancel_requested_at: datetime | None = Field(default=None, sa_type=Moment)
    finished_at: datetime | None = Field(default=None, sa_type=Moment)
    webhook_due_at: datetime | None = Field(default=None, sa_type=Moment)  # while it is owed

    def model_post_init(self, _: Any) -> None:
        if not self.searched:
            inputs = json.dumps(self.request.get("parameters") or "", ensure_ascii=False)
            text = f"{self.title}\n{self.request.get('url') or ''}\n{inputs}"
            self.searched = text[:_SEARCHED_CHARACTERS].casefold()


class OfRun(Owned):
    run_id: str = Field(foreign_key="runs.id", ondelete="CASCADE", index=True)


class BlockRun(OfRun, table=True):
    """One block, in one iteration of the loops around it."""

    __tablename__ = "block_runs"
    __table_args__ = (
        Index(
            "block_runs_by_place",
            *("run_id", "label", "path"),
            unique=True,
            postgresql_where=text("NOT superseded"),
        ),
    )

    label: str
    block_type: str
    loop_label: str | None = None  # the loop that it is directly in
    path: str = ""  # the iteration of each loop around it, outermost first
    tries: int = 1  # how often an activity has taken it up
    epoch: int = Field(default=0, sa_type=BigInteger)  # raised by each try; older ones are refused
    status: str = "running"
    result: dict[str, Any] | None = Field(default=None, sa_type=Searched)  # a BlockResult
    output: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # Packed
    memo: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # Packed: kept across tries
    checkpoint: str | None = None  # the browser's state after it, in the store
    kept: bool = False  # finished in an earlier attempt or run, and not done again
    superseded: bool = False  # a retry does this block again, in a new row
    modified_at: datetime = Field(default_factory=now, sa_type=Moment)


class Pause(OfRun, table=True):
    """A question that only a person can answer."""

    __tablename__ = "pauses"

    block_run_id: str | None = Field(
        default=None, foreign_key="block_runs.id", ondelete="CASCADE", index=True
    )
    workflow_id: str  # woken by the answer
    kind: str  # "approval", "help" or "unknown_action"
    action_id: str | None = None
    question: str = Field(sa_type=Prose)
    yes_label: str = Field(sa_type=Prose)
    no_label: str = Field(sa_type=Prose)
    expires_at: datetime = Field(sa_type=Moment)
    answer: str | None = None  # "yes", "no", "timeout" or "canceled"; set once
    comment: str | None = Field(default=None, sa_type=Prose)
    answered_at: datetime | None = Field(default=None, sa_type=Moment)


# A question about the whole run, which a restore from a backup asks.
IS_HOLD = col(Pause.block_run_id).is_(None)


class JournalEntry(OfRun, table=True):
    """One action: its intent is written before it runs, and its outcome after."""

    __tablename__ = "journal"

    block_run_id: str = Field(foreign_key="block_runs.id", ondelete="CASCADE", index=True)
    epoch: int = Field(sa_type=BigInteger)
    position: int  # within the block run, from 1
    step: int  # the model reply that it came from; 0 when replayed
    kind: str  # an action's `do`, or "done" or "stop"
    summary: str = Field(sa_type=Prose)  # one line, for people and the model
    reasoning: str = Field(default="", sa_type=Prose)
    replayed: bool = False
    may_commit: bool = False
    repeatable: bool = False  # declared so: a sign-in, a search or a page turn
    state: str = "intended"  # "started" once it may have an effect; "done", "failed" or "unknown"
    committed: bool = False
    outcome: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # an Outcome


class Artifact(Owned, table=True):
    """A stored file. The row is written after the object, so a listed file can be read."""

    __tablename__ = "artifacts"

    run_id: str | None = Field(default=None, foreign_key="runs.id", ondelete="CASCADE", index=True)
    action_id: str | None = None  # the journal entry or block run that it shows or came from
    document: str | None = None  # of a download: a digest of its source and name
    kind: str  # an ArtifactKind
    key: str
    filename: str = Field(sa_type=Prose)
    content_type: str
    size: int = Field(sa_type=BigInteger)
    sha256: str


class WebhookAttempt(Owned, table=True):
    """Of a run's webhook, or of a failed firing's."""

    __tablename__ = "webhook_attempts"
    __table_args__ = (Index("webhook_attempts_by_org", "org_id", "id"),)

    run_id: str | None = Field(default=None, foreign_key="runs.id", ondelete="CASCADE", index=True)
    firing_id: str | None = Field(
        default=None, foreign_key="firings.id", ondelete="CASCADE", index=True
    )
    message_id: str | None = Field(default=None, index=True)
    type: str | None = None
    duration_ms: int | None = None
    url: str
    status_code: int | None = None
    error: str | None = Field(default=None, sa_type=Prose)
