"""Settings that the operator changes while the stack runs, named as in the environment.

A setting can have a value from the environment and a saved one; the newer of the two counts.
"""

from sqlmodel import col, select

from gofer_common.db import Database
from gofer_common.tables import ConfigValue


async def current(db: Database) -> dict[str, ConfigValue]:
    rows = await db.all(select(ConfigValue).order_by(col(ConfigValue.modified_at)))
    return {row.name: row for row in rows}
