import "./timeline.css";
import { useMemo, useState } from "react";
import { api, type Schemas } from "@/api/client";
import { Empty, Loaded } from "@/ui/states";
import { Pauses } from "./Pauses";
import { StepDetail } from "./StepDetail";
import { StepList } from "./StepList";
import { flatten, type Step } from "./steps";
import { ofRun, type Run } from "./useRun";

/** A run's questions and steps, which `useRun` keeps live. It fills its parent's height. */
export function RunTimeline({ run }: { run: Run }) {
  const timeline = api.useQuery("get", "/v1/runs/{run_id}/timeline", ofRun(run.run_id));
  const empty = (
    <Empty title={run.finished_at ? "It took no step" : "Waiting for its first step"} />
  );
  return (
    <div className="timeline">
      <Pauses pauses={run.pauses} />
      <Loaded query={timeline} empty={empty}>
        {(items) => <Steps key={run.run_id} items={items} />}
      </Loaded>
    </div>
  );
}

function Steps({ items }: { items: Schemas["TimelineItem"][] }) {
  const steps = useMemo(() => flatten(items), [items]);
  const [chosenId, setChosenId] = useState<string>();
  // Until a step is chosen, it follows the newest.
  const at = chosenId ? steps.findIndex((step) => step.id === chosenId) : steps.length - 1;
  return (
    <div className="timeline-panes">
      <StepList steps={steps} at={at} choose={(step) => setChosenId(step.id)} />
      <StepDetail step={steps[at]} picture={pictureOf(steps[at])} />
    </div>
  );
}

/** Its own screenshot, or else the latest that its block had by then. */
function pictureOf({ block, action }: Step) {
  const until = action ? block.actions.indexOf(action) + 1 : undefined;
  const pictured = block.actions.slice(0, until).findLast((each) => each.screenshot_artifact_id);
  return pictured?.screenshot_artifact_id;
}
