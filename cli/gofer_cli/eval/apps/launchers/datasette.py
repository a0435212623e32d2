import os
import random
import sqlite3

import uvicorn
from datasette.app import Datasette
from datasette_auth_passwords import hash_password

KINDS = ("bearing", "bolt", "gasket", "pump", "valve")
DEPOTS = ("Leeds", "Lyon", "Porto", "Turin")

with sqlite3.connect("stock.db") as db:
    db.execute("create table parts (sku text primary key, kind, depot, price real, quantity int)")
    for number, cents in enumerate(random.sample(range(100, 90_000), 1200)):
        part = (random.choice(KINDS), random.choice(DEPOTS), cents / 100, random.randrange(40))
        db.execute("insert into parts values (?, ?, ?, ?, ?)", (f"P-{number:04}", *part))

metadata = {
    "databases": {"stock": {"allow": {"id": "admin"}}},
    "plugins": {
        "datasette-auth-passwords": {"admin_password_hash": hash_password(os.environ["PASSWORD"])}
    },
}
app = Datasette(["stock.db"], metadata=metadata).app()
uvicorn.run(app, host=os.environ["HOST"], port=int(os.environ["PORT"]))
