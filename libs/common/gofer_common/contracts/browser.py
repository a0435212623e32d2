"""The browser worker's methods. After OPEN, they go to the session's owner."""

from typing import Annotated

from pydantic import Field, JsonValue

from gofer_common.bus import Message, Method, Request
from gofer_common.contracts.actions import AnyAction, BlockAction
from gofer_common.contracts.browser_options import BrowserOptions, OpenTab
from gofer_common.contracts.routine import Effect, Rule, Target
from gofer_common.contracts.vault import CodeSource

ORIGINAL_NAME = "\ue000"  # stands for the name that the site gives a download


class OpenSession(Request):
    session_id: str
    run_id: str = ""  # none for a kept session, which runs then ENTER
    lane: str = ""
    headed: bool = False
    timezone: str | None = None
    options: BrowserOptions = BrowserOptions()
    persists: bool = False  # the run's last state must be stored before CLOSE replies
    tab: OpenTab | None = None
    brief: bool = False  # one action of a script: one tab, no video and no stored last state

    minutes: int | None = None  # keep it for so long
    url: str | None = None
    reuse_key: str | None = None
    saves_state: bool = False


class Enter(OpenSession):
    """A run takes its turn at a kept session."""

    epoch: int


class Opened(Message):
    worker_id: str


class Command(Request):
    session_id: str
    epoch: int  # a session refuses commands older than the newest that it has seen


class Begin(Command):
    """A block takes the session over."""

    run_id: str  # a triggered run may borrow its parent's session
    was_helped: bool = False  # a person has just answered its question
    block_run_id: str | None = None  # the same block, begun again, keeps its evidence
    goal: str = ""  # a folded list keeps the items that it mentions
    logins: dict[str, str] = {}  # placeholder name -> credential id
    codes: CodeSource | None = None
    passkeys: list[str] = []  # the ids of the credentials that have one, or may enroll one
    file_ids: list[str] = []
    download_name: str | None = None  # may hold ORIGINAL_NAME
    download_timeout_s: float | None = None
    element_timeout_s: float | None = None  # for an element to become usable


class Begun(Message):
    url: str
    is_unused: bool = False  # no block has looked at it, acted in it or ended on it


class UseAccount(Command):
    """If the site was last used with other credentials, their sign-in is forgotten first."""

    url: str
    logins: dict[str, str]  # placeholder name -> credential id
    alone: bool  # a credential under another name is another account too


class Checkpoint(Command):
    key: str  # in the store
    with_page: bool = True  # on restoring: open the page too, not only its cookies and storage


class Restored(Message):
    found: bool
    url: str = "about:blank"
    mismatch: str | None = None  # how the page differs from the one that was saved


class Observe(Command):
    find: str = ""  # show only what holds this text
    part: int = 0  # from 1: show this part of the page, unfolded
    whole: bool = False  # unfolded, and with the addresses of links
    selector: str | None = None  # say which control this CSS or XPath selector matches
    screenshot: bool = False


class Observation(Message):
    url: str
    text: str
    elements: dict[str, str]  # ref -> role and name
    screenshot_id: str | None = None
    folded: bool = False


class Act(Command):
    command_id: str  # a session that has seen it returns the first outcome
    action: Annotated[AnyAction | BlockAction, Field(discriminator="do")]
    target: Target | None = None  # on replay, in place of the action's ref
    page: str | None = None  # on replay: the pattern that the page's address must match
    start_url: str | None = None  # what `page` is relative to
    rule: Rule | None = None  # how the model says that it chose the row
    effect: Effect = Effect()  # on replay: what to wait for
    named: str = ""  # texts that may single out its element, beside the goal's own
    aside: bool = False  # it dismisses a banner or a dialog
    signs_in: bool = False  # it may submit a password: report what the site answers
    repeatable: bool = False
    again: bool = False  # it may repeat what this same try has sent
    forbidden: list[str] = []  # fingerprints that must not be sent again


class Outcome(Message):
    error: str | None = None
    category: str | None = None  # of the error
    performed: bool = False  # input reached the page, even if there is an error
    url: str = ""  # before the action
    element: str = ""  # role and name
    concealed: bool = False  # the element hides what is typed into it
    target: Target | None = None  # None if the element can't be described for good
    not_durable: str | None = None  # why not
    alone: bool = False  # its card has no others beside it
    fingerprint: str = ""  # the page, the element and the values that it submits
    sent: bool = False  # a non-GET request or a WebSocket message left the page
    rejected: int | None = None  # the site answered it with this error status
    navigated: bool = False
    downloads: list[str] = []
    notes: list[str] = []  # dialogs, new tabs, refused addresses
    appeared: str = ""  # after something was sent: the lines that the page newly shows
    errors: list[str] = []  # those of them that are errors
    asks_password: bool = False  # the page then has a sign-in's password field
    checkpoint: str | None = None  # after something was sent: the state to go on from
    value: JsonValue = None  # what a page call returned, or a block's own commit (Packed)


class Cue(Message):
    page: str
    target: Target | None = None
    clicks: bool = False  # so it must not be covered


class Choose(Command):
    """Which of these steps can be taken? The first that is ready."""

    cues: list[Cue]
    start_url: str | None = None
    patient: bool = True  # wait a while for one


class Chosen(Message):
    index: int | None


class Recall(Command):
    command_id: str


class Recalled(Message):
    outcome: Outcome | None  # None: the session never received the command


class Read(Command):
    labels: list[str]
    rule: Rule | None = None
    where: dict[str, str] = {}  # with no rule: the cells of the row
    patient: bool = False  # wait for what isn't there yet


class Readings(Message):
    beside: dict[str, list[str]]  # label -> each different value found beside it
    row: dict[str, str] = {}  # heading -> cell, in the row that the rule picks


class Verify(Command):
    quotes: list[str]
    since: str | None = None  # the command whose effect must show; unset, the first
    whole_lines: bool = False
    patient: bool = False  # wait a while for the quotes
    any_one: bool = False  # or just for one of them


class Sighting(Message):
    text: str | None  # as the page has it, or None if it isn't there
    fresh: bool
    lines: list[str] = []  # that it stands in


class Verified(Message):
    url: str
    url_is_fresh: bool
    sightings: list[Sighting]
    files: dict[str, bool]  # name -> whether it is fresh
    errors: list[str]  # shown since that command
    open_form: bool  # the page has a form that is waiting to be filled
    asks_password: bool


class CloseSession(Request):
    session_id: str


class SaveState(CloseSession):
    key: str  # in the store


class Connect(CloseSession):
    tunnel_id: str


OPEN = Method("browser", "open", OpenSession, Opened, timeout_s=60)
BEGIN = Method("browser", "begin", Begin, Begun, timeout_s=1020)
CHECKPOINT = Method("browser", "checkpoint", Checkpoint, Message, timeout_s=90)
RESTORE = Method("browser", "restore", Checkpoint, Restored, timeout_s=120)
OBSERVE = Method("browser", "observe", Observe, Observation, timeout_s=90)
ACT = Method("browser", "act", Act, Outcome, timeout_s=1020)
USE_ACCOUNT = Method("browser", "use_account", UseAccount, Begun, timeout_s=120)
CHOOSE = Method("browser", "choose", Choose, Chosen, timeout_s=90)
RECALL = Method("browser", "recall", Recall, Recalled, timeout_s=1020)
READ = Method("browser", "read", Read, Readings, timeout_s=60)
VERIFY = Method("browser", "verify", Verify, Verified, timeout_s=90)
ENTER = Method("browser", "enter", Enter, Message, timeout_s=60)
SAVE = Method("browser", "save", SaveState, Message, timeout_s=50)
WATCH = Method("browser", "watch", Connect, Message)
ATTACH = Method("browser", "attach", Connect, Message)  # a CDP client
# Replies once the browser is gone, and its last state is stored.
END = Method("browser", "end", CloseSession, Message, timeout_s=50)
# The run is done with it. Replies once the screenshots and the recording are stored.
CLOSE = Method("browser", "close", CloseSession, Message, timeout_s=60)
