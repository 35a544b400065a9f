// cordon's extension for Pi. It decides nothing: each tool call and each approval goes through `cordon serve`.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { bashTool } from "./bash.ts";
import type { AgentOf, Tool } from "./calls.ts";
import { registerCommands } from "./commands.ts";
import { bounded, latestTurns } from "./dialogue.ts";
import { keepTools } from "./failsafe.ts";
import { fileTools } from "./files.ts";
import { findTool } from "./find.ts";
import { grepTool } from "./grep.ts";
import { requestTools } from "./requests.ts";
import { Sessions } from "./sessions.ts";
import { textOf } from "./text.ts";

function makeTools(agentOf: AgentOf, pi?: ExtensionAPI): Tool[] {
  return [
    bashTool(agentOf, () => pi?.getSettings().shellCommandPrefix),
    ...fileTools(agentOf, () => pi?.getSettings().images?.autoResize),
    grepTool(agentOf),
    findTool(agentOf),
    ...requestTools(agentOf),
  ];
}

/** If cordon cannot be told, it cannot run a tool either, and the tool says why. */
async function tell(ctx: ExtensionContext, method: "turn/start" | "turn/end", params: object = {}): Promise<void> {
  await Sessions.shared()
    .agentOf(ctx)
    .then((agent) => agent.call(method, params))
    .catch(() => undefined);
}

function followSession(pi: ExtensionAPI, sessions: Sessions): void {
  const load = sessions.noteLoad();

  pi.on("session_start", async (_event, ctx) => {
    await sessions.agentOf(ctx, load).catch(() => undefined);
    if (sessions.leads(ctx)) await sessions.family.showStatus();
  });
  pi.on("message_start", async ({ message }, ctx) => {
    if (message.role !== "user") return;
    await tell(ctx, "turn/start", {
      instruction: bounded(textOf(message.content)),
      earlier: latestTurns(ctx, message),
    });
  });
  pi.on("tool_result", async ({ content }, ctx) => {
    if (!sessions.leads(ctx)) return undefined;
    await sessions.endSilentTurns();
    const remarks = sessions.family.remarks.splice(0).map((text) => ({ type: "text" as const, text }));
    return remarks.length ? { content: [...content, ...remarks] } : undefined;
  });
  pi.on("agent_settled", async ({ aborted }, ctx) => {
    await sessions.endSilentTurns();
    await tell(ctx, "turn/end", { reply: latestTurns(ctx).at(-1)?.reply, aborted });
  });
  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (sessions.leads(ctx)) await tell(ctx, "turn/end");
    sessions.leave(ctx, reason !== "reload");
  });
}

/** Nothing here may fail or wait: cordon is started later, and if that goes wrong the tools refuse. */
export default function cordon(pi: ExtensionAPI): void {
  const sessions = Sessions.shared();
  const tools = makeTools((ctx) => sessions.agentOf(ctx), pi);

  keepTools(
    tools,
    makeTools((ctx) => sessions.agentOf(ctx, "never")),
  );
  for (const tool of tools) pi.registerTool(tool);
  registerCommands(pi);
  followSession(pi, sessions);
}
