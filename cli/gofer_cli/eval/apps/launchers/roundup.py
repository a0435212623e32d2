import os
import random
import re
import secrets
import sys
from itertools import product
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

from roundup import init, instance, password
from roundup.cgi.wsgi_handler import RequestDispatcher

HOST, PORT, HOME = os.environ["HOST"], os.environ["PORT"], str(Path("tracker").resolve())


class Server(ThreadingMixIn, WSGIServer):
    pass


def install() -> None:
    options = {
        "tracker_web": f"http://{HOST}:{PORT}/",
        "rdbms_backend": "sqlite",
        "mail_domain": "example.com",
        "mail_host": "unused.invalid",
        "mail_debug": "mail.log",  # mail goes to this file, and to no server
        "web_secret_key": secrets.token_hex(32),
    }
    init.install(HOME, f"{sys.prefix}/share/roundup/templates/classic", options)
    schema = Path(HOME, "schema.py")  # visitors must sign in to read
    schema.write_text(re.sub(r"db.*\('Anonymous', 'View', cl\)", "pass", schema.read_text()))


def fill() -> None:
    tracker = instance.open(HOME)
    tracker.init(password.Password(os.environ["PASSWORD"], config=tracker.config))
    db = tracker.open("admin")
    users = [db.user.create(username=name, roles="User") for name in ("dana", "ivo", "lena")]
    for keyword in ("billing", "hardware", "network"):
        db.keyword.create(name=keyword)
    things = ("Printer", "Scanner", "Router", "Projector", "Badge reader", "Phone", "Laptop dock")
    faults = ("is offline", "restarts", "is slow")
    for thing, fault, floor in product(things, faults, (1, 2, 3)):
        title = f"{thing} on floor {floor} {fault}"
        files = [
            db.file.create(name=name, type="application/octet-stream", content=secrets.token_hex())
            for name in ("diagnostics.bin", "firmware.bin")
            if thing == "Router"
        ]
        db.issue.create(
            title=title,
            status=db.status.lookup("in-progress"),
            priority=db.priority.lookup(random.choice(["bug", "feature", "wish"])),
            assignedto=random.choice(users),
            messages=[db.msg.create(content=f"Reported at the desk: {title}.", author=users[0])],
            files=files,
        )
    db.commit()
    db.close()


install()
fill()
make_server(HOST, int(PORT), RequestDispatcher(HOME), Server).serve_forever()
