"""Storing an export's logins, so that a second import adds none again."""

from itertools import chain, count

from gofer import Credential, Gofer, GoferError
from gofer_cli.client.password_exports import Entry

Identity = tuple[str, frozenset[str] | str]


def store(client: Gofer, entries: list[Entry], update: bool, dry_run: bool) -> None:
    """Fills in each entry's outcome."""
    stored = client.credentials.list()
    taken = {each.name.casefold() for each in stored}
    logins = {_of_stored(each): each for each in stored if each.credential_type == "password"}
    in_file = set(map(_of_entry, entries))
    # One whose address has changed since is known by its name and username.
    moved = {(c.name, key[0]): c for key, c in logins.items() if key not in in_file}
    seen: dict[Identity, Entry] = {}
    for entry in [each for each in entries if not each.outcome]:
        key = _of_entry(entry)
        if (first := seen.setdefault(key, entry)) is not entry:
            if (first.password, first.totp) == (entry.password, entry.totp):
                entry.end("skipped", f"It repeats row {first.row}.")
            else:
                entry.end("failed", f"Row {first.row} is the same login, with other secrets.")
            continue
        if known := logins.get(key) or moved.pop((entry.name, entry.username), None):
            entry.name, entry.credential_id = known.name, known.credential_id
            entry.origins = (update and entry.origins) or known.origins
            entry.end(*(["updated"] if update else ["kept", "It is stored. --update replaces it."]))
        else:
            entry.name = _free_name(entry, taken)
            entry.end("added")
        if entry.outcome != "kept" and not dry_run:
            _send(client, entry)


def _send(client: Gofer, entry: Entry) -> None:
    login = (entry.name, entry.username, entry.password, entry.origins)
    seed = {"totp": entry.totp} if entry.totp else {}
    try:
        if entry.credential_id:
            client.credentials.update(entry.credential_id, *login, **seed)
        else:
            entry.credential_id = client.credentials.create(*login, **seed).credential_id
    except GoferError as error:
        if error.status_code != 422:
            raise
        entry.end("failed", str(error))


def _free_name(entry: Entry, taken: set[str]) -> str:
    """Its own, so that a spreadsheet can name it."""
    longer = f"{entry.name} ({entry.username[:40]})"
    names = chain([entry.name, longer], (f"{longer} {number}" for number in count(2)))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def _of_entry(entry: Entry) -> Identity:
    return entry.username, frozenset(entry.origins) or entry.name


def _of_stored(stored: Credential) -> Identity:
    username = stored.credential.username or ""
    return username, frozenset(stored.origins) or stored.name.partition(f" ({username[:40]})")[0]
