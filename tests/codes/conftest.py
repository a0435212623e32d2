from tests.support import one_org
from tests.support.scratch import platform, scratch_settings  # noqa: F401

api = one_org.api
