"""A routine as a standalone Playwright script."""

from gofer_api.script import bundle
from gofer_api.script.steps import Writer
from gofer_common.contracts.routine import Routine

_HEADER = '''\
# /// script
# requires-python = ">=3.11"
# dependencies = [{quoted}]
# ///
"""A routine that Gofer learned, as a Playwright script. It needs neither Gofer nor a model.

    pip install {packages}
    python this_file.py --help

Give each of INPUTS as NAME=VALUE, and set the variables in ENVIRONMENT. The output is printed as
JSON. `routine` holds the steps; what follows it doesn't depend on the site.
"""

from __future__ import annotations
'''

_FOOTER = """\
if __name__ == "__main__":
    main(routine, START_URL, INPUTS, ENVIRONMENT, FILES)
"""


def render(routine: Routine) -> str:
    """Raises InvalidError, naming what a script can't do."""
    writer = Writer(routine)
    own = writer.write()
    imports, library = bundle.library(frozenset(writer.extras))
    packages = ["cryptography"] * ("codes" in writer.extras)
    packages += ["idna", "playwright", "python-dateutil"]
    quoted = ", ".join(f'"{name}"' for name in packages)
    header = _HEADER.format(quoted=quoted, packages=" ".join(packages))
    return f"{header}\n{imports}\n\n{own}\n\n\n{library}\n\n\n{_FOOTER}"
