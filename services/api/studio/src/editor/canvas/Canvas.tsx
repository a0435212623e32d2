import "@xyflow/react/dist/style.css";
import { useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import {
  Background,
  Controls,
  ReactFlow,
  type ReactFlowInstance,
  type XYPosition,
} from "@xyflow/react";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { move } from "../model/edits";
import { rootsOf, toFlow } from "../model/flow";
import { useAgent, useEditor, useEditorState, useLocked } from "../store";
import { useCanvasKeys } from "./keys";
import { type CanvasNode, type GapNode, layOut, tabsTo } from "./layout";
import { DropTarget, nodeTypes } from "./nodes";

const MARGIN = 24;
const middle = (node: CanvasNode) => node.position.y + (node.height ?? 0) / 2;

/** Never one inside the dragged block itself. */
function nearestGap(nodes: CanvasNode[], dragged: CanvasNode, y: number): GapNode | undefined {
  if (dragged.type !== "card") return;
  const { label } = dragged.data.step.block;
  const distance = (gap: CanvasNode) => Math.abs(middle(gap) - y);
  return nodes
    .filter((node): node is GapNode => node.type === "gap" && !node.data.inside.includes(label))
    .sort((one, other) => distance(one) - distance(other))[0];
}

export function Canvas() {
  const editor = useEditor();
  const agent = useAgent();
  const tabs = useEditorState((state) => state.tabs);
  const selected = useEditorState((state) => state.selected);
  const flow = useMemo(() => toFlow(agent), [agent]);
  const placed = useMemo(() => layOut(flow, tabs), [flow, tabs]);
  const [view, setView] = useState<ReactFlowInstance<CanvasNode>>();
  const [drag, setDrag] = useState<{ id: string; position: XYPosition; gap?: string }>();
  const { ref, width, height } = useElementSize<HTMLElement>();
  const keys = useCanvasKeys(placed);

  useEffect(() => {
    if (view && width) void view.setViewport({ ...view.getViewport(), x: width / 2 });
  }, [view, width]);

  const openTabs = useEffectEvent((label: string) =>
    editor.set({ tabs: { ...tabs, ...tabsTo(label, rootsOf(flow)) } }),
  );
  useEffect(() => {
    if (selected) openTabs(selected);
  }, [selected]);

  const scrollTo = useEffectEvent((y: number) => {
    if (!(view && height)) return;
    const now = view.getViewport();
    const onScreen = y * now.zoom + now.y;
    const by = Math.min(Math.max(onScreen, 3 * MARGIN), height - 5 * MARGIN) - onScreen;
    if (by && (by < 0 || now.y < MARGIN)) void view.setViewport({ ...now, y: now.y + by });
  });
  const selectedY = placed.find((node) => node.id === `card:${selected}`)?.position.y;
  useEffect(() => {
    if (selectedY !== undefined) scrollTo(selectedY);
  }, [selectedY]);

  function gapUnder(event: MouseEvent | TouchEvent, node: CanvasNode) {
    const { clientX: x, clientY: y } = "changedTouches" in event ? event.changedTouches[0] : event;
    return view && nearestGap(placed, node, view.screenToFlowPosition({ x, y }).y);
  }
  const nodes = drag
    ? placed.map((node) =>
        node.id === drag.id ? { ...node, position: drag.position, zIndex: 1 } : node,
      )
    : placed;
  return (
    <section ref={ref} className="canvas" aria-label="Canvas" tabIndex={-1} {...keys}>
      <DropTarget value={drag?.gap}>
        <ReactFlow<CanvasNode>
          nodes={nodes}
          nodeTypes={nodeTypes}
          onInit={setView}
          defaultViewport={{ x: 300, y: MARGIN, zoom: 1 }}
          forceColorMode={useComputedColorScheme()}
          nodesDraggable={!useLocked()}
          nodeDragThreshold={4}
          onNodeDrag={(event, node) =>
            setDrag({ id: node.id, position: node.position, gap: gapUnder(event, node)?.id })
          }
          onNodeDragStop={(event, node) => {
            const gap = gapUnder(event, node);
            setDrag(undefined);
            if (gap && node.type === "card")
              editor.edit((now) => move(now, node.data.step.block.label, gap.data.slot));
          }}
          onPaneClick={() => editor.set({ selected: undefined })}
          onlyRenderVisibleElements
          panOnScroll
          panOnScrollSpeed={1}
          minZoom={0.3}
          maxZoom={1.5}
          zoomOnDoubleClick={false}
          nodesFocusable={false}
          elementsSelectable={false}
          disableKeyboardA11y
          deleteKeyCode={null}
          selectionKeyCode={null}
          panActivationKeyCode={null}
          proOptions={{ hideAttribution: true }}
        >
          <Background gap={16} />
          <Controls showInteractive={false} fitViewOptions={{ maxZoom: 1 }} />
        </ReactFlow>
      </DropTarget>
    </section>
  );
}
