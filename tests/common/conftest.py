from tests.support.scratch import platform, scratch_settings  # noqa: F401
