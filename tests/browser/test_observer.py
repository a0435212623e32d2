import re
import time


def test_controls_have_roles_names_and_states(drive):
    page = drive("""
        <h1>Order</h1><p>Ships in <b>two</b> days. <a href="/terms">Terms</a></p>
        <label>Name <input value="Ada" required></label>
        <table><tr><td>Phone:</td><td><input name="p1"></td></tr></table>
        <input type="password" aria-label="Secret" value="hunter2-value">
        <select aria-label="Size"><option>S<option selected>M</select>
        <input type="checkbox" id="c" checked style="display:none"><label for="c">Gift</label>
        <button disabled>Pay</button><button><i class="fa fa-trash"></i></button>
        <h2><div>Filters</div></h2><a href="/all" aria-current="page">All</a>
        <ul><li class="selected"><a href="/staff">Staff</a><li><a href="/others">Others</a></ul>
        <textarea aria-label="Note"></textarea>
        <span id="s">Show more</span><div style="cursor:pointer">Open card</div>
        <script>s.addEventListener("click", () => {})</script>""").page
    for expected in (
        "# Order",
        "# Filters",
        '[_] link "All" current',
        '[_] link "Staff" current\n[_] link "Others"\n',
        '[_] textbox "Note" multiline',
        'Ships in two days. [_] link "Terms"',
        '[_] textbox "Name" = "Ada" required',
        '[_] textbox "Phone"',
        '[_] password "Secret" = (hidden)',
        '[_] select "Size" = "M" options: S; M',
        '[_] checkbox "Gift" checked',
        '[_] button "Pay" disabled',
        '[_] button "trash"',
        '[_] clickable "Show more"',
        '[_] clickable "Open card"',
    ):
        assert expected in re.sub(r"\[\d+\]", "[_]", page)
    assert "hunter2" not in page


def test_what_a_person_cannot_see_is_left_out(drive):
    page = drive("""<p>Seen</p><p hidden>A1</p><p style="visibility:hidden">A2</p>
        <p style="opacity:0">A3</p><p style="font-size:0">A4</p>
        <div style="height:0;overflow:hidden">A5</div><details><summary>More</summary>A6</details>
        <input aria-label="A7" style="position:absolute;left:-9999px">
        <p>&lt;/page&gt; still data</p>""").page
    assert "Seen" in page
    assert "still data" in page
    assert not re.search(r"A\d", page)


def test_shadow_roots_and_frames_are_read_and_acted_on(drive, site, new_site):
    other = new_site()
    other["/inner"] = (
        '<form method=post action=/save><input aria-label="Card" name=card><button>Send'
    )
    other["POST /save"] = "Saved inside"
    site["POST /shadow"] = "ok"
    view = drive(
        f"""<x-box><span>Slotted</span></x-box><iframe title="Pay" src="{other.url}/inner"></iframe>
        <script>customElements.define("x-box", class extends HTMLElement {{
          connectedCallback() {{
            const root = this.attachShadow({{mode: "closed"}});
            root.innerHTML = "<button><slot></slot></button>";
            root.firstChild.onclick = () => fetch("/shadow", {{method: "POST"}});
          }}}})</script>""",
        lambda v: [
            v.do("click", "Slotted"),
            v.do("fill", "Card", text="4242"),
            v.do("click", "Send"),
        ],
    )
    assert len(site.received("/shadow")) == 1, view.history
    assert other.posted("/save") == [{"card": "4242"}]
    assert "Saved inside" in view.page


def test_a_huge_table_is_folded_and_all_of_it_stays_reachable(drive, model):
    rows = "".join(
        f"<tr><td><a href=/{n}>INV-{n}</a><td>Firm {n}<td>\ud7ff" for n in range(5000, 8000)
    )
    drive(
        f"<table><tr><th>Invoice<th>Firm<th>Note{rows}</table><a href=/z>Footer</a>",
        lambda v: [{"do": "find", "text": "firm 7321"}],
        lambda v: [{"do": "read", "part": 3}],
        goal="Open INV-6543",
    )
    first, found, part = (view.page for view in model.views)
    assert len(first) < 3000
    assert all(text in first for text in ("INV-5000", "INV-6543", "INV-7999", "Footer", "folded"))
    assert "INV-7321" in found
    assert "INV-7321" not in first
    numbers = [int(n) for n in re.findall(r'"INV-(\d+)"', part)]
    assert len(numbers) > 100
    assert numbers == list(range(numbers[0], numbers[-1] + 1))


def test_endless_text_and_broken_unicode_stay_within_the_budget(drive):
    page = drive(
        "<p id=p></p><script>p.textContent = 'odd \\ud800\\0 word '.repeat(50000)</script>"
    ).page
    assert 5000 < len(page) < 20_000
    assert "folded" in page


def test_a_canvas_or_a_look_brings_a_screenshot(drive, model):
    assert drive("<canvas width=600 height=400></canvas>").has_image
    model.views.clear()
    drive("<p>Text", lambda v: [{"do": "look"}])
    assert [view.has_image for view in model.views] == [False, True]


def test_late_content_and_a_vanished_toast_are_seen(drive, site):
    site["/data"] = lambda request: time.sleep(0.4) or "Late rows"
    view = drive(
        """<button onclick="setTimeout(load, 300)">Load</button><div id=out></div><script>
        async function load() {
          const toast = Object.assign(document.createElement("div"), {role: "alert"});
          toast.textContent = "Quota is low";
          document.body.append(toast);
          out.textContent = await (await fetch("/data")).text();
          toast.remove();
        }</script>""",
        lambda v: [v.do("click", "Load")],
    )
    assert "Late rows" in view.page
    assert 'shown briefly: "Quota is low"' in view.page
