"""Exports, read back by other libraries than those that wrote them."""

import csv
import io
import json
from datetime import date, datetime

import duckdb
import openpyxl
import pytest

from gofer_common.errors import InvalidError
from gofer_orchestrator.exports import formats, saving, table
from tests.support import agents
from tests.support.agents import block, parameter
from tests.support.model import done

LONG = 12345678901234567891
TYPES = {"zip": "string", "id": "integer", "total": "number", "paid": "boolean", "=note": "string"}
COLUMNS = {name: {"type": kind} for name, kind in TYPES.items()}
COLUMNS |= {"due": {"type": "string", "format": "date"}, "tags": {"type": "array"}}
SCHEMA = {"type": "array", "items": {"type": "object", "properties": COLUMNS}}
ROWS = [
    dict(zip(COLUMNS, ["00123", LONG, -12.5, True, "=1+1", "2026-01-31", [{"é": 1}]], strict=True)),
    {"total": "-3", "=note": "-2+3", "zip": '@a,"b"\nc', "id": "7", "extra": 1},
]


@pytest.fixture(scope="module")
def exported(stack):
    choices = {"csv": {"file_name": "a.CSV"}, "xlsx": {"format": "excel"}, "parquet": {}}
    choices["jsonl"] = {"file_name": "{{ 'v1.2' }}", "format": "jsonl"}
    blocks = [
        block("data_export", label, data="{{ rows }}", data_schema=SCHEMA, **fields)
        for label, fields in choices.items()
    ]
    with stack.client(stack.new_org()) as api:
        run = agents.complete(api, agents.save(api, blocks, [parameter("rows", "json")]), rows=ROWS)
        names = sorted(file["filename"] for file in run["downloaded_files"])
        assert names == ["a.CSV", "parquet.parquet", "v1.2.jsonl", "xlsx.xlsx"]
        outputs = {label: run["output"][f"{label}_output"] for label in choices}
        assert [(o["row_count"], o["omitted_fields"]) for o in outputs.values()] == [
            (2, ["extra"])
        ] * 4
        return {label: api.get(output["url"]).content for label, output in outputs.items()}


def test_csv(exported):
    assert list(csv.reader(io.StringIO(exported["csv"].decode("utf-8-sig"), newline=""))) == [
        ["zip", "id", "total", "paid", "'=note", "due", "tags"],
        ["00123", str(LONG), "-12.5", "true", "'=1+1", "2026-01-31", '[{"é":1}]'],
        ['\'@a,"b"\nc', "7", "-3", "", "'-2+3", "", ""],
    ]


def test_excel(exported):
    sheet = openpyxl.load_workbook(io.BytesIO(exported["xlsx"])).active
    assert list(sheet.values) == [
        tuple(COLUMNS),
        ("00123", str(LONG), -12.5, True, "=1+1", datetime(2026, 1, 31), '[{"é":1}]'),
        ('@a,"b"\nc', 7, -3, None, "-2+3", None, None),
    ]
    assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_json_lines(exported):
    first, second = map(json.loads, exported["jsonl"].splitlines())
    assert (first, second["id"], second["due"]) == (ROWS[0], 7, None)


def test_parquet(exported, tmp_path):
    (path := tmp_path / "a.parquet").write_bytes(exported["parquet"])
    assert duckdb.read_parquet(str(path)).fetchall() == [
        ("00123", str(LONG), -12.5, True, "=1+1", date(2026, 1, 31), '[{"é":1}]'),
        ('@a,"b"\nc', "7", -3.0, None, "-2+3", None, None),
    ]


def test_an_extraction_exports_what_it_found(api, site, model):
    site["/"] = "<p>Order 007</p>"
    model.brain = lambda view: done("Order 007", data={"orders": [{"id": "007"}]})
    fields = {"data_extraction_goal": "Orders", "data_schema": {"orders": [{"id": "string"}]}}
    fields |= {"export_enabled": True, "export_format": "csv"}
    run = agents.complete(
        api, agents.save(api, [block("extraction", "read", url=site.url, **fields)])
    )
    [file] = run["output"]["read_output"]["downloaded_files"]
    assert (file["filename"], api.get(file["url"]).content[3:]) == ("read.csv", b"id\r\n007\r\n")


ONE = {"type": "object", "properties": {"n": {"anyOf": [{"type": "integer"}, {"type": "null"}]}}}
REFERRED = {"type": "array", "items": {"$ref": "#/$defs/row"}, "$defs": {"row": ONE}}


@pytest.mark.parametrize("schema", [None, ONE, REFERRED])
@pytest.mark.parametrize(
    "data",
    [
        [{"n": 1}],
        {"n": 1},
        {"rows": [{"n": 1}]},
        {"extracted_information": [{"n": 1}]},
        [[{"n": 1}]],
    ],
)
def test_rows_are_found(data, schema):
    assert [(c.name, c.values) for c in table.build(data, schema).columns] == [("n", [1])]


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        ([{"n": 1}, {"n": "007"}], "Row 2 has '007' in n"),
        ([{"n": 1.5}], "without loss"),
        ([{"m": 1}], "none of the schema's columns"),
        ("rows", "must be a list"),
    ],
)
def test_data_that_does_not_fit_is_an_error(data, fault):
    with pytest.raises(InvalidError, match=fault):
        table.build(data, ONE)


def workbook(*values):
    file = io.BytesIO()
    rows = table.Table([table.Column("a", "any", list(values))], len(values), [], [])
    formats.WRITERS["xlsx"](rows, file)
    return file.getvalue()


def test_excels_limits_are_errors_and_its_text_is_whole():
    texts = ["x" * 32_767, "<r><t>a</t></r>", "+1", " a "]
    sheet = openpyxl.load_workbook(io.BytesIO(workbook(*texts))).active
    assert [row[0] for row in sheet.values][1:] == texts
    assert workbook(1) == workbook(1)
    with pytest.raises(InvalidError, match="32,768 characters"):
        workbook("😀" * 16_384)
    with pytest.raises(InvalidError, match="1,048,576 rows"):
        workbook(*[1] * 1_048_576)


@pytest.mark.parametrize(("name", "chosen"), [("a.csv", "xlsx"), ("a.xls", None)])
def test_a_name_never_belies_the_format(name, chosen):
    with pytest.raises(InvalidError):
        saving.named(name, chosen)


def test_the_passes_of_a_loop_are_joined(api):
    step = block("data_export", "step", data=[{"a": 1}], file_name="{{ current_value }}.csv")
    each = block("for_loop", "each", loop_variable_reference="['x', 'y']", loop_blocks=[step])
    data = "{{ each_output | map('last') | map(attribute='output_value') | list }}"
    joined = block("data_export", "all", data=data, data_schema={"file_name": "x"}, format="csv")
    output = agents.complete(api, agents.save(api, [each, joined]))["output"]["all_output"]
    assert api.get(output["url"]).content[3:] == b"file_name\r\nx.csv\r\ny.csv\r\n"


def test_a_failed_item_is_reported_and_is_no_row():
    failed = {"status": "failed", "failure_reason": "No PDF", "failure_category": "", "errors": []}
    data = [[{"n": "A"}], failed, failed | {"extracted_information": None}, {"status": "failed"}]
    built = table.build(data, None)
    assert [column.values for column in built.columns] == [["A", None], [None, "failed"]]
    assert built.failures == [{"item": n, "failure_reason": "No PDF"} for n in (2, 3)]
    report = table.build(data, {"properties": {"failure_reason": {"type": "string"}}})
    assert report.columns[0].values == [None, "No PDF", "No PDF", None]
    with pytest.raises(InvalidError, match="gives the data failed: No PDF"):
        table.build([failed], None)


@pytest.mark.parametrize("reference", ["#/$defs/Line%20Item", "#line"])
def test_the_columns_are_found_behind_any_reference(reference):
    line = {"$anchor": "line", "properties": {"total": {"type": "number"}}}
    schema = {"type": "array", "items": {"$ref": reference}, "$defs": {"Line Item": line}}

    built = table.build([{"total": "1.5", "other": 1}], schema)

    assert [(each.name, each.values) for each in built.columns] == [("total", [1.5])]
