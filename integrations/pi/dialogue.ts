// The turns that are still in the model's context, for the reviewer: no thinking, no tool calls and no results.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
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

/** `current` is a message that Pi may have stored already, and that is left out. */
export function latestTurns(ctx: ExtensionContext, current?: unknown): Turn[] {
  const turns: Turn[] = [];

  for (const entry of ctx.sessionManager.buildContextEntries()) {
    if (entry.type !== "message" || entry.message === current) continue;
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
