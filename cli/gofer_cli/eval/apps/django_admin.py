"""Jobs in Django's admin, on its own users and groups."""

from pathlib import Path

from gofer_cli.eval.apps.job import App, Job, Records, list_of, names, rows

_USERS = """select id, username, first_name, last_name, email, is_active, is_staff, is_superuser
    from auth_user"""
_GROUPS_OF = """select name from auth_group g join auth_user_groups on group_id = g.id
    where user_id = ?"""
_RIGHTS_OF = """select codename from auth_permission p
    join auth_{0}_permissions on permission_id = p.id where {1}_id = ?"""


def _records(folder: Path) -> Records:
    db, records = folder / "site.db", {}
    for user in rows(db, _USERS):
        key = user.pop("id")
        user["groups"] = names(db, _GROUPS_OF, key)
        user["rights"] = names(db, _RIGHTS_OF.format("user_user", "user"), key)
        records[f"user {user.pop('username')}"] = user
    for group in rows(db, "select id, name from auth_group"):
        rights = names(db, _RIGHTS_OF.format("group", "group"), group["id"])
        records[f"group {group['name']}"] = {"rights": rights}
    return records


def _members(records: Records, group: str) -> Records:
    return {name: user for name, user in records.items() if group in user.get("groups", ())}


_NEW_USER = {"first_name": "Mara", "last_name": "Reyes", "email": "mara@example.com"}
_ITS_ACCESS = {"is_active": 1, "is_staff": 1, "is_superuser": 0, "groups": {"Support"}}

APP = App(
    "django",
    "/admin/",
    _records,
    {
        "create-user": Job(
            "Add the user mreyes, with password-based authentication disabled. She is Mara Reyes, "
            "mara@example.com, has staff status, and is in the group Support.",
            changes=lambda _: {"user mreyes": {**_NEW_USER, **_ITS_ACCESS, "rights": set()}},
        ),
        "edit-permissions": Job(
            "The group Editors should be able to view and change users, and no longer to delete "
            "them. Leave its other permissions as they are.",
            changes=lambda _: {
                "group Editors": {"rights": {"view_group", "view_user", "change_user"}}
            },
        ),
        "bulk-delete": Job(
            "Delete all the inactive users of the group Contractors.",
            changes=lambda records: {
                name: None
                for name, user in _members(records, "Contractors").items()
                if not user["is_active"]
            },
        ),
        "extract-emails": Job(
            "List the email addresses of the group Finance's users who are both active and staff.",
            schema=list_of("emails"),
            wanted=lambda records: sorted(
                user["email"]
                for user in _members(records, "Finance").values()
                if user["is_active"] and user["is_staff"]
            ),
            given=lambda ended: sorted((ended.run.output or {}).get("emails", [])),
        ),
    },
)
