import { useEffect, useRef, useState } from "react";
import { toastError } from "@/ui/toast";
import { forwardInput, painter, pickerDialog } from "../../../gofer_api/browsers/live_screen.js";

const RECONNECT_MS = 1000;

type LiveState = {
  control: "none" | "you" | "other";
  url: string;
  tabs: string[];
  tab?: number;
  dialog?: { kind: string; text: string } | null;
};
export type Live = ReturnType<typeof useLive>;

/** Follows a browser's live view, such as `/v1/runs/ID/live`. `state` is unset until it connects. */
export function useLive(path: string) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const keys = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLDialogElement>(null);
  const socket = useRef<WebSocket>(null);
  const [state, setState] = useState<LiveState>();

  useEffect(() => {
    const draw = painter(canvas.current);
    let isYours = false;
    let timer: number;
    const act = (input: object) => isYours && socket.current?.send(JSON.stringify(input));
    forwardInput(canvas.current, keys.current, act, () => isYours);
    const offer = pickerDialog(picker.current, act);

    function connect() {
      socket.current = new WebSocket(location.origin.replace(/^http/, "ws") + path);
      socket.current.onmessage = ({ data }) => {
        if (typeof data !== "string") return draw(data);
        const message = JSON.parse(data);
        if (message.type === "error") return toastError(message.message);
        isYours = message.control === "you";
        offer(message.picker);
        setState(message);
      };
      // A run has no browser until its first block that needs one.
      socket.current.onclose = () => {
        isYours = false;
        offer(null);
        setState(undefined);
        timer = setTimeout(connect, RECONNECT_MS);
      };
    }
    connect();
    return () => {
      clearTimeout(timer);
      if (socket.current) socket.current.onclose = null;
      socket.current?.close();
      setState(undefined);
    };
  }, [path]);

  const send = (message: object) => state && socket.current?.send(JSON.stringify(message));
  return { canvas, keys, picker, state, send, isYours: state?.control === "you" };
}
