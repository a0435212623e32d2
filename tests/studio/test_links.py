"""The canvas reads and writes links by itself, so it is checked against the interpreter's graph."""

import json
import random
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from gofer_orchestrator.definitions.graph import LinkError, link

BUILD = Path(__file__).parents[2] / "services/api/studio/hatch_build.py"

# What runs after each block and branch, as the canvas draws it; and the file that an edit writes.
DRAW_AND_WRITE = """(agents) => agents.map((agent) => {
    const flow = Flow.toFlow(agent), drawn = {};
    function enter(lane, rejoin) {
        let next = lane.jump ?? (lane.stops ? null : rejoin);
        for (const { block, branches } of lane.steps.toReversed()) {
            drawn[block.label] = branches ? branches.map((each) => enter(each, next)) : [next];
            next = block.label;
        }
        return next;
    }
    drawn.start = [enter(flow.main, null)];
    return [drawn, Flow.withFlow(agent, flow).workflow_definition.blocks];
})"""


def successors(blocks):
    linked = [
        SimpleNamespace(
            label=block["label"],
            next_block_label=block.get("next_block_label"),
            branches=[each.get("next_block_label") for each in block.get("branch_conditions", [])],
        )
        for block in blocks
    ]
    graph = link(linked, 1, None)
    return {"start": [graph.first]} | {
        block.label: [start or graph.next[block.label] for start in block.branches or [None]]
        for block in linked
    }


def valid_bodies(count):
    dice = random.Random(8)
    while count:
        labels, blocks = list("abcdefg"[: dice.randint(2, 7)]), []
        for at, label in enumerate(labels):
            later = [*labels[at + 1 :], *labels[at + 1 : at + 2], None]
            blocks.append({"label": label, "next_block_label": dice.choice(later)})
            if dice.random() < 0.35:
                branches = [{"next_block_label": dice.choice(later)} for _ in range(2)]
                blocks[-1]["branch_conditions"] = branches
        dice.shuffle(blocks)
        try:
            yield blocks, successors(blocks)
            count -= 1
        except LinkError:
            continue


@pytest.mark.slow
def test_any_links_are_drawn_as_they_run_and_survive_an_edit(chromium, tmp_path):
    bundle = tmp_path / "flow.js"
    options = ("--format=iife", "--name=Flow", f"--file={bundle}")
    runpy.run_path(BUILD)["npm"]("exec", "--", "rolldown", "src/editor/model/flow.ts", *options)
    page = chromium.new_page()
    page.add_script_tag(path=bundle)
    bodies = list(valid_bodies(10_000))
    agents = [{"workflow_definition": {"blocks": blocks}} for blocks, _ in bodies]
    as_text = f"(text) => JSON.stringify(({DRAW_AND_WRITE})(JSON.parse(text)))"  # much faster
    results = json.loads(page.evaluate(as_text, json.dumps(agents)))
    for (blocks, expected), (drawn, written) in zip(bodies, results, strict=True):
        assert successors(written) == expected, blocks
        assert drawn == expected, blocks
