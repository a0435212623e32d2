from functools import partial
from typing import Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator import waiting
from gofer_orchestrator.blocks.base import Block, OptionalText, Text
from gofer_orchestrator.context import Context
from gofer_orchestrator.mail import fields, notification
from gofer_orchestrator.mail.fields import Addresses
from gofer_orchestrator.mail.letter import Letter

_OUTCOMES = {"yes": "approved", "no": "rejected"}


class HumanInteraction(Block):
    """Human Interaction: waits, with the page kept open, until a person approves or rejects.

    Without approval the blocks after it never run, even with `continue_on_failure`.
    """

    block_type: Literal["human_interaction"] = "human_interaction"
    instructions: Text = "Review the run, then approve or reject it."
    """What the person is asked."""
    timeout_seconds: int = Field(default=7200, ge=1, le=30 * 24 * 3600)
    """How long to wait. Waiting doesn't count towards the run's time limit."""
    on_timeout: Literal["stop", "continue"] = "stop"
    """`continue` goes on with no approval."""
    positive_descriptor: str = "Approve"
    """The label of the button that approves."""
    negative_descriptor: str = "Reject"
    """The label of the button that rejects."""
    recipients: Addresses = []
    """Who is sent the instructions and the link by [email](email.md). Unset, nobody."""
    sender: OptionalText = None
    """As in Send Email."""
    subject: OptionalText = None
    """Unset, it names the agent."""
    body: OptionalText = None
    """What comes before the instructions and the link."""
    body_format: Literal["text", "html"] = "text"
    """As in Send Email."""

    @property
    def is_quick(self) -> bool:
        return not self.recipients

    async def run(self, ctx: Context) -> BlockResult:
        notify = partial(notification.send_once, ctx, write=lambda: self._letter(ctx))
        pause = await waiting.ask_person(
            ctx.platform,
            ctx.row,
            waiting.Question(
                "approval",
                await ctx.variables.render(self.instructions),
                self.positive_descriptor,
                self.negative_descriptor,
                self.timeout_seconds,
            ),
            notify if self.recipients else None,
        )
        outcome = _OUTCOMES.get(pause.answer or "", "timed_out")
        reason = {
            "approved": "A person approved.",
            "rejected": "A person rejected it.",
            "timed_out": f"Nobody answered within {self.timeout_seconds} s.",
        }[outcome] + (f" Their comment: {pause.comment}" if pause.comment else "")
        output = {
            "success": outcome == "approved",
            "outcome": outcome,
            "comment": pause.comment,
            "reason": reason,
        }
        if self.recipients:
            output["notification"] = await notification.report(ctx, pause)
        if outcome == "approved" or (outcome, self.on_timeout) == ("timed_out", "continue"):
            return BlockResult(status="completed", output=output)
        return BlockResult(
            status="terminated" if outcome == "rejected" else "timed_out",
            output=output,
            failure_reason=reason,
            failure_category="not_approved",
            stops="body",
        )

    async def _letter(self, ctx: Context) -> Letter:
        is_html = self.body_format == "html"
        subject = await ctx.variables.render(self.subject or "Review needed: {{ workflow_title }}")
        return Letter(
            subject=subject,
            body=await fields.body(ctx, self.body or "A run is waiting for your review.", is_html),
            is_html=is_html,
            to=await fields.mailboxes(ctx, self.recipients, "recipients"),
            sender=await fields.sender(ctx, self.sender),
        )
