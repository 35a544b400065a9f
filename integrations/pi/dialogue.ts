// The turns that are still in the model's context, for the reviewer: no thinking, no tool calls and no results.
import { dirname, join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { canonical, holds } from "./places.ts";
import { textOf } from "./text.ts";

/** Beyond what cordon keeps of either, and well within a message. */
const MAX_TURNS = 3;
const MAX_CHARACTERS = 100_000;

interface Turn {
  instruction: string;
  reply: string;
}

export function bounded(text: string): string {
  const half = MAX_CHARACTERS / 2;
  return (text.length > MAX_CHARACTERS ? `${text.slice(0, half)}\n${text.slice(-half)}` : text).replaceAll("\0", " ");
}

const doubted = new WeakMap<object, Set<string>>();

/** The entries that came from a file outside Pi's own directory, which a command or a repository may have written. */
function doubtedEntries({ sessionManager }: ExtensionContext, current: unknown): Set<string> {
  let ids = doubted.get(sessionManager);

  if (!ids) {
    const file = sessionManager.getSessionFile();
    const loaded =
      file && !holds(canonical(join(getAgentDir(), "sessions")), canonical(dirname(file)))
        ? sessionManager.getEntries()
        : [];
    ids = new Set(loaded.filter((entry) => entry.type === "message" && entry.message !== current).map(({ id }) => id));
    doubted.set(sessionManager, ids);
  }
  return ids;
}

/** Whether the model's last answer was cut short, or never came. */
export function hasFailed(ctx: ExtensionContext): boolean {
  const reasons = ctx.sessionManager
    .buildContextEntries()
    .flatMap((entry) =>
      entry.type === "message" && entry.message.role === "assistant" ? [entry.message.stopReason] : [],
    );
  return ["error", "aborted", "length"].includes(reasons.at(-1) ?? "");
}

/** `current` is a message that Pi may have stored already, and that is left out. */
export function latestTurns(ctx: ExtensionContext, current?: unknown): Turn[] {
  const turns: Turn[] = [];
  const left = doubtedEntries(ctx, current);

  for (const entry of ctx.sessionManager.buildContextEntries()) {
    if (entry.type !== "message" || entry.message === current || left.has(entry.id)) continue;
    const { message } = entry;
    const turn = turns.at(-1);
    if (message.role === "user") turns.push({ instruction: textOf(message.content), reply: "" });
    else if (turn && message.role === "assistant" && message.stopReason === "stop")
      turn.reply = textOf(message.content);
  }
  return turns
    .slice(-MAX_TURNS)
    .map((turn) => ({ instruction: bounded(turn.instruction), reply: bounded(turn.reply) }));
}
