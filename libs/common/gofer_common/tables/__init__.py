"""Every table. A change here needs a migration; a test compares the two."""

from gofer_common.tables.agents import AgentRow as AgentRow
from gofer_common.tables.agents import AgentVersion as AgentVersion
from gofer_common.tables.agents import Delivery as Delivery
from gofer_common.tables.agents import Folder as Folder
from gofer_common.tables.agents import RoutineVersion as RoutineVersion
from gofer_common.tables.base import Organization as Organization
from gofer_common.tables.base import Owned as Owned
from gofer_common.tables.base import Row as Row
from gofer_common.tables.base import now as now
from gofer_common.tables.browsers import BrowserSession as BrowserSession
from gofer_common.tables.credentials import Credential as Credential
from gofer_common.tables.credentials import KnownHost as KnownHost
from gofer_common.tables.models import CachedReply as CachedReply
from gofer_common.tables.models import ModelCall as ModelCall
from gofer_common.tables.runs import Artifact as Artifact
from gofer_common.tables.runs import BlockRun as BlockRun
from gofer_common.tables.runs import JournalEntry as JournalEntry
from gofer_common.tables.runs import OfRun as OfRun
from gofer_common.tables.runs import Pause as Pause
from gofer_common.tables.runs import Run as Run
from gofer_common.tables.runs import WebhookAttempt as WebhookAttempt
from gofer_common.tables.schedules import Firing as Firing
from gofer_common.tables.schedules import Schedule as Schedule
from gofer_common.tables.tenants import ApiKey as ApiKey
from gofer_common.tables.tenants import ConfigValue as ConfigValue
