"""Jobs that fill something in."""

from __future__ import annotations

from .markup import Job, Values, button, choice, entry, form, key, link, move, tick


def contact(v: Values) -> Job:
    given = {"who": v.firm(), "message": f"Please ring about {v.town()}"}
    fields = [entry("Name", "who"), entry("Message", "message", tag="textarea")]
    return Job(
        "Write to support as {{ who }}: {{ message }}",
        given,
        {"/": form([*fields, entry("Phone", "phone", False)], "Send")},
        [
            move("fill", "Name", "who", text=given["who"]),
            move("fill", "Message", "message", text=given["message"]),
            move("click", "Send"),
        ],
        [given | {"do": "Send"}],
    )


def placeholders(v: Values) -> Job:
    email = f"{v.firm().lower()}@example.test"
    fields = [
        '<input class="wide" name="email" placeholder="Email" key="field" says="placeholder"/>',
        '<input class="wide" name="friend" placeholder="Email of a friend"/>',
        tick("checkbox", "Weekly digest", "digest", "yes"),
        tick("checkbox", "Offers", "offers", "yes", False),
    ]
    return Job(
        "Subscribe {{ email }} to the weekly digest",
        {"email": email},
        {"/": form(fields, "Subscribe")},
        [
            move("fill", "Email", "email", text=email),
            move("check", "Weekly digest"),
            move("click", "Subscribe"),
        ],
        [{"email": email, "digest": "yes", "do": "Subscribe"}],
    )


def fieldsets(v: Values) -> Job:
    town = v.town()
    groups = [
        f"""<fieldset class="group"{key("item", needed)}><legend says="">{name}</legend>
        {entry("Street", f"{name}_street", False)}{entry("City", name, needed)}</fieldset>"""
        for name, needed in (("Billing", False), ("Shipping", True))
    ]
    return Job(
        "Set the shipping city to {{ town }}",
        {"town": town},
        {"/": form(groups, "Save")},
        [move("fill", "City", "town", "Shipping", text=town), move("click", "Save")],
        [{"Shipping": town, "do": "Save"}],
    )


def choices(v: Values) -> Job:
    firms, speeds = v.firms(), ("Standard", "Express", "Overnight")
    given = {"carrier": v.choice(firms), "speed": v.choice(speeds)}
    radios = "".join(tick("radio", s, "speed", s, s == given["speed"]) for s in speeds)
    group = f'<fieldset><legend>Speed</legend><div shuffle="rows">{radios}</div></fieldset>'
    return Job(
        "Book a {{ speed }} delivery with {{ carrier }}",
        given,
        {"/": form([choice("Carrier", "carrier", firms), group], "Book")},
        [
            move("select", "Carrier", "carrier", option=given["carrier"]),
            move("check", given["speed"], "speed"),
            move("click", "Book"),
        ],
        [given | {"do": "Book"}],
    )


def dates(v: Values) -> Job:
    first, last = sorted(v.days(2))
    fields = [entry("First day", "first", kind="date"), entry("Last day", "last")]
    return Job(
        "Ask for leave from {{ first }} to {{ last }}",
        {"first": str(first), "last": str(last)},
        {"/": form(fields, "Request")},
        [
            move("fill", "First day", "first", text=str(first)),
            move("fill", "Last day", "last", text=f"{last:%d.%m.%Y}"),
            move("click", "Request"),
        ],
        [{"first": str(first), "last": f"{last:%d.%m.%Y}", "do": "Request"}],
    )


def layout_table(v: Values) -> Job:
    given = {"meter": v.code("M"), "reading": v.code()}
    lines = "".join(
        f'<tr key="field"><td says="">{name.title()}</td><td><input name="{name}"/></td></tr>'
        for name in given
    )
    return Job(
        "Report {{ reading }} for the meter {{ meter }}",
        given,
        {"/": form([f'<table><tbody shuffle="fields">{lines}</tbody></table>'], "Report")},
        [*(move("fill", n.title(), n, text=t) for n, t in given.items()), move("click", "Report")],
        [given | {"do": "Report"}],
    )


def wizard(v: Values) -> Job:
    firm, town = v.firm(), v.town()
    return Job(
        "Register {{ firm }} of {{ town }}",
        {"firm": firm, "town": town},
        {
            "/": form([entry("Company", "firm"), entry("Website", "site", False)], "Next", "/seat"),
            "/seat": form([entry("Town", "town")], "Next", "/review"),
            "/review": form([f"<p>{firm}, {town}</p>"], "Register"),
        },
        [
            move("fill", "Company", "firm", text=firm),
            move("click", "Next"),
            move("fill", "Town", "town", text=town),
            move("click", "Next"),
            move("click", "Register"),
        ],
        [{"firm": firm, "do": "Next"}, {"town": town, "do": "Next"}, {"do": "Register"}],
    )


def _one_field(goal: str, label: str, text: str, submit: str, screens: dict[str, str]) -> Job:
    """`{form}` in a screen is where the form stands."""
    body = form([entry(label, "it"), entry("Remark", "remark", False)], submit)
    return Job(
        goal,
        {"it": text},
        {path: screen.replace("{form}", body) for path, screen in screens.items()},
        [move("fill", label, "it", text=text), move("click", submit)],
        [{"it": text, "do": submit}],
    )


def shadow(v: Values) -> Job:
    host = '<gift-card><template shadowrootmode="open">{form}</template></gift-card>'
    return _one_field("Redeem the voucher {{ it }}", "Voucher", v.code("V"), "Redeem", {"/": host})


def frame(v: Values) -> Job:
    frames = """<div shuffle="fields"><iframe title="Payment" src="/pay" height="300"/>
        <iframe title="Refund" src="/refund" height="300"/></div>"""
    refund = form([entry("Reference", "refund", False)], "Pay").replace(' key="button"', "")
    screens = {"/": frames, "/pay": "{form}", "/refund": refund}
    return _one_field("Pay the bill {{ it }}", "Reference", v.code("R"), "Pay", screens)


def dialog(v: Values) -> Job:
    opener = button("New project", script="document.querySelector('dialog').showModal()")
    page = f"""<div>{opener} {link("Import", "/import?all=1", False)}</div>
        <dialog class="modal"><h2>Project</h2>{{form}}</dialog>"""
    job = _one_field("Create the project {{ it }}", "Title", v.town(), "Create", {"/": page})
    job.moves.insert(0, move("click", "New project"))
    return job


def accordion(v: Values) -> Job:
    page = """<div shuffle="fields"><details><summary>Privacy</summary><p>Nothing is shared.</p>
        </details><details><summary>Profile</summary>{form}</details></div>"""
    job = _one_field("Change my nickname to {{ it }}", "Nickname", v.firm(), "Apply", {"/": page})
    job.moves.insert(0, move("click", "Profile"))
    return job


def combobox(v: Values) -> Job:
    firms = v.firms()
    owner = v.choice(firms)
    options = "".join(
        f'<li role="option" title="{firm}" says=""{key("item", firm == owner)}>{firm}</li>'
        for firm in firms
    )
    box = f"""<div class="picker"><input type="hidden" name="owner"/>
        <div role="combobox" aria-label="Owner" tabindex="0"
          onclick="document.querySelector('[role=listbox]').hidden = false">Nobody</div>
        <ul role="listbox" hidden="" shuffle="rows" onclick="this.hidden = true;
          const picked = event.target.closest('li'); document.forms[0].owner.value = picked.title;
          document.querySelector('[role=combobox]').textContent = picked.textContent"
        >{options}</ul></div>"""
    return Job(
        "Hand the ticket to {{ owner }}",
        {"owner": owner},
        {"/": form([box], "Assign")},
        [move("select", "Owner", "owner", option=owner), move("click", "Assign")],
        [{"owner": owner, "do": "Assign"}],
    )


JOBS = (contact, placeholders, fieldsets, choices, dates, layout_table, wizard, shadow, frame)
JOBS += (dialog, accordion, combobox)
