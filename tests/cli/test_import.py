import json

import pytest

from gofer_cli.client import password_exports
from gofer_cli.failure import Invalid
from tests.support import agents

SEED, URL = "JBSWY3DPEHPK3PXP", "https://shop.example/login?a=1,2"
PASSWORD, CELL = ' 007,"\\x; ', '" 007,""\\x; "'
EXPORTS = {
    "bitwarden": "folder,favorite,type,name,notes,fields,reprompt,login_uri,login_username,"
    'login_password,login_totp\n,,login,Shop,"a\nb",,0,"androidapp://shop,{u}",ada,{p},{t}',
    "1password": "Title,Url,Username,Password,OTPAuth,Favorite,Archived,Tags,Notes\n"
    'Shop,"{u}",ada,{p},{t},false,false,,',
    "chrome": 'name,url,username,password,note\nShop,"{u}",ada,{p}',
    "firefox": '"url","username","password","httpRealm","guid"\r\n"{u}","ada",{p},,"1"',
    "lastpass": 'url,username,password,totp,extra,name,grouping,fav\n"{u}",ada,{p},{t},,Shop,,0',
    "keepass": '"Account","Login Name","Password","Web Site","Comments"\n'
    r'"Shop","ada"," 007,\"\\x; ","{u}",""',
    "keepassxc": '"Group","Title","Username","Password","URL","Notes","TOTP"\n'
    ',Shop,ada,{p},"{u}",,{t}',
    "safari": 'Title,URL,Username,Password,Notes,OTPAuth\nShop,"{u}",ada,{p},,{t}',
    "dashlane": "username,username2,username3,title,password,note,url,category,otpUrl\n"
    'ada,,,Shop,{p},,"{u}",,{t}',
    "resaved": "\ufeffMy logins\n\nNAME;URL;USERNAME;PASSWORD\n;;;\nShop;shop.example;ada;{p}\n",
}


@pytest.mark.parametrize("manager", EXPORTS)
def test_each_export_gives_the_same_login(tmp_path, manager):
    (file := tmp_path / "a.csv").write_text(EXPORTS[manager].format(u=URL, p=CELL, t=SEED))
    [entry] = password_exports.read(file, None)
    assert (entry.outcome, entry.username, entry.password) == ("", "ada", PASSWORD)
    assert entry.origins == ["https://shop.example"]
    assert entry.totp == (SEED if "{t}" in EXPORTS[manager] else "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ada,hunter2\n", "no header"),
        ("username, password\nada, hunter2", "spaces after"),
        ('username,password\nada,"hunter2', "row 2"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(tmp_path, text, cause):
    (file := tmp_path / "a.csv").write_text(text)
    with pytest.raises(Invalid, match=cause) as refused:
        password_exports.read(file, None)
    assert "hunter2" not in str(refused.value)


def test_importing_twice_doubles_nothing_and_prints_no_secret(stack, api, site, tmp_path):
    def load(password, *options):
        (file := tmp_path / "a.csv").write_text(
            "url,username,password,totp,name\n"
            f"{site.url},ada,{password},{SEED},Shop\n{site.url},bob,hunter2,,Shop\n"
            f"{site.url},bob,hunter2,,Shop\n{site.url},eve,hunter2,hunter2!,Bad seed\n"
            f"{site.url},joe,a,b,hunter2,,Shifted\n"
        )
        key = {"GOFER_API_KEY": api.headers["x-api-key"]}
        done = stack.gofer("credentials", "import", file, "--json", *options, env=key)
        assert done.returncode == 3, done.stderr
        assert not any(secret in done.stdout + done.stderr for secret in ("hunter2", SEED))
        return " ".join(row["outcome"] for row in json.loads(done.stdout))

    assert load("old", "--dry-run") == "added added skipped failed failed"
    assert api.get("/v1/credentials").json() == []
    assert load("old") == "added added skipped failed failed"
    assert load("other") == "kept kept skipped failed failed"
    assert load(CELL, "--update") == "updated updated skipped failed failed"

    bob, ada = api.get("/v1/credentials").json()
    assert (bob["name"], ada["credential"]["totp_type"]) == ("Shop (bob)", "authenticator")
    site["POST /"] = "ok"
    send = agents.block(
        "http_request", "s", method="POST", url=site.url, body={"p": "{{ c.password }}"}
    )
    login = {"parameter_type": "credential", "key": "c", "credential_id": ada["credential_id"]}
    agents.complete(api, agents.save(api, [send], [login]))
    assert json.loads(site.requests[0].body) == {"p": PASSWORD}
