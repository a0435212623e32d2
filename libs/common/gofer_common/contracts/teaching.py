"""Teaching by showing: what a person does in a session's live view, as a routine's steps."""

from pydantic import Field

from gofer_common.bus import Message, Method, Request
from gofer_common.contracts.routine import Routine


class StartTeaching(Request):
    session_id: str
    goal: str  # only what it names may single out a row or a card
    credential_key: str = "login"


class EndTeaching(Request):
    session_id: str


class SaveTeaching(EndTeaching):
    evidence: str | None = None


class TypedLogin(Message):
    username: str = ""
    password: str = Field(repr=False)
    origin: str


class Shown(Message):
    routine: Routine
    logins: list[TypedLogin]  # for the placeholders `login`, `login2`, ...


START = Method("browser", "start_teaching", StartTeaching, Message, timeout_s=60)
SAVE = Method("browser", "save_teaching", SaveTeaching, Shown, timeout_s=60)
END = Method("browser", "end_teaching", EndTeaching, Message, timeout_s=60)
