import os

import pytest

from gofer_common.chromium import find_chromium
from tests.support.site import Response


@pytest.mark.skipif(
    not (os.environ.get("DISPLAY") and find_chromium(headed=True)),
    reason="needs a display and a full Chromium, as under xvfb-run",
)
def test_a_window_saves_the_pdf_that_it_would_show(drive, site, api):
    site["/d.pdf"] = Response(b"%PDF-1 inline", headers={"Content-Type": "application/pdf"})
    view = drive("<a href=/d.pdf>PDF</a>", lambda v: [v.do("download", "PDF")], headed=True)
    assert [api.get(file["url"]).content for file in view.run["downloaded_files"]] == [
        b"%PDF-1 inline"
    ]
    assert view.run["recording_url"]
