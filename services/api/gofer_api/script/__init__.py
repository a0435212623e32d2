"""A routine as a standalone Playwright script."""

from gofer_api.script import bundle, steps
from gofer_common.contracts.routine import Routine

_HEADER = '''\
# /// script
# requires-python = ">=3.11"
# dependencies = ["idna", "playwright", "python-dateutil"]
# ///
"""A routine that Gofer learned, as a Playwright script. It needs neither Gofer nor a model.

    pip install idna playwright python-dateutil
    python this_file.py --help

Set the variables in ENVIRONMENT first. The output is printed as JSON. `routine` holds the steps;
all that follows it is the same in every exported script.
"""

from __future__ import annotations
'''

_FOOTER = """\
if __name__ == "__main__":
    main(routine, START_URL, ENVIRONMENT, FILES)
"""


def render(routine: Routine) -> str:
    imports, library = bundle.library()
    return f"{_HEADER}\n{imports}\n\n{steps.write(routine)}\n\n\n{library}\n\n\n{_FOOTER}"
