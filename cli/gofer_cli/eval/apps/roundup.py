"""Jobs in the Roundup issue tracker."""

from pathlib import Path

from gofer_cli.eval.apps.job import App, Job, Records, names, rows

_ISSUES = """select i.id, _title title, s._name status, p._name priority, u._username assignee
    from _issue i left join _status s on s.id = i._status
    left join _priority p on p.id = i._priority left join _user u on u.id = i._assignedto
    where not i.__retired__ order by i.id"""
_LINKED = "select x.* from _{0} x join issue_{1} on linkid = x.id where nodeid = ? order by x.id"
_KEYWORDS = "select _name from _keyword k join issue_keyword on linkid = k.id where nodeid = ?"


def _records(folder: Path) -> Records:
    db = folder / "tracker/db/db"

    def content(kind: str, number: int) -> str:
        path = db.with_name("files") / kind / str(number // 1000) / f"{kind}{number}"
        return path.read_text(errors="replace").strip()

    records: Records = {}
    for issue in rows(db, _ISSUES):
        key, name = issue.pop("id"), f"issue {issue.pop('title')}"
        notes = rows(db, _LINKED.format("msg", "messages"), key)
        files = rows(db, _LINKED.format("file", "files"), key)
        records[f"{name} (again, as {key})" if name in records else name] = issue | {
            "keywords": names(db, _KEYWORDS, key),
            "notes": [content("msg", note["id"]) for note in notes],
            "files": [(file["_name"], content("file", file["id"])) for file in files],
        }
    return records


_RESOLVED = "issue Scanner on floor 2 restarts"
_QUOTE = "item,price\nlamp,129.00"

APP = App(
    "roundup",
    "/",
    _records,
    {
        "create-issue": Job(
            'Create the issue "Card terminal rejects payments", with the priority urgent and the '
            'keyword billing, assigned to lena, with the note "Since Monday, at both tills."',
            changes=lambda _: {
                "issue Card terminal rejects payments": {
                    "status": "unread",
                    "priority": "urgent",
                    "assignee": "lena",
                    "keywords": {"billing"},
                    "notes": ["Since Monday, at both tills."],
                    "files": [],
                }
            },
        ),
        "resolve-issue": Job(
            "Find the issue about the second floor's scanner restarting. Mark it resolved, with "
            'the note "Replaced the power supply."',
            changes=lambda records: {
                _RESOLVED: {
                    "status": "resolved",
                    "notes": [*records[_RESOLVED]["notes"], "Replaced the power supply."],
                }
            },
        ),
        "upload": Job(
            "Attach quote.csv to the issue about the third floor's projector being offline. "
            "Add no note.",
            files={"quote.csv": _QUOTE},
            changes=lambda _: {
                "issue Projector on floor 3 is offline": {"files": [("quote.csv", _QUOTE)]}
            },
        ),
        "download": Job(
            "Download the diagnostics file of the issue about the first floor's slow router.",
            wanted=lambda records: [
                dict(records["issue Router on floor 1 is slow"]["files"])["diagnostics.bin"]
            ],
            given=lambda ended: [path.read_text(errors="replace") for path in ended.downloads],
        ),
    },
)
