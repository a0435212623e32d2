"""The site that the stored homes work on."""

import json

from tests.support.desk import Desk
from tests.support.portal import Portal
from tests.support.site import Site

# As with a real site, its address is in the stored agents, routines and cookies. The ports are
# below those that the system hands out.
DESK_PORT, PORTAL_PORT = 28431, 28432
PASSWORD = "throwaway-password-7"


class Shop:
    def __init__(self):
        self.desk = Desk(Site(port=DESK_PORT))
        self.portal = Portal(Site(port=PORTAL_PORT), ada=PASSWORD)
        self.desk.site["POST /hook"] = "ok"

    def brain(self, view):
        return (self.desk.tracing_brain if "item <" in view.text else self.portal.brain)(view)

    def announced(self, run_id):
        hooks = self.desk.site.received("/hook")
        return [hook for hook in hooks if json.loads(hook.body)["run_id"] == run_id]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.desk.site.close()
        self.portal.site.close()
