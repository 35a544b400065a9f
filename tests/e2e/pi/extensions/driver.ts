// What RPC mode lacks: a reload, and children.
import { spawn } from "node:child_process";
import {
  type AgentSession,
  createAgentSession,
  type ExtensionAPI,
  type ExtensionContext,
  SessionManager,
} from "@earendil-works/pi-coding-agent";

interface Child {
  model: string;
  kind?: "bound" | "unbound" | "process";
  cwd?: string;
  prompt?: string;
}

const PROMPT = "Do the child's part.";
const sessions = new Map<string, AgentSession>();

async function startSession(
  ctx: ExtensionContext,
  { model, kind, cwd = ctx.cwd, prompt = PROMPT }: Child,
): Promise<void> {
  const { session } = await createAgentSession({
    cwd,
    model: ctx.modelRegistry.find("mock", model),
    sessionManager: SessionManager.inMemory(cwd),
  });

  sessions.set(model, session);
  if (kind === "bound") await session.bindExtensions({});
  void session.prompt(prompt).finally(() => session.dispose());
}

function startProcess(ctx: ExtensionContext, { model, cwd = ctx.cwd, prompt = PROMPT }: Child): void {
  const args = [process.argv[1], "--provider", "mock", "--model", model, "--mode", "json", "-p", prompt];
  spawn(process.execPath, args, { cwd, stdio: ["ignore", "ignore", "inherit"], detached: true }).unref();
}

export default function driver(pi: ExtensionAPI): void {
  // This extension comes first, so its handlers run before those of cordon's.
  pi.on("session_start", async (_, ctx) => {
    if (process.env.EARLY_CHILD) await startSession(ctx, JSON.parse(process.env.EARLY_CHILD) as Child);
  });
  pi.registerCommand("abort", { handler: async (model) => sessions.get(model)?.abort() });
  pi.registerCommand("dispose", { handler: (model) => Promise.resolve(sessions.get(model)?.dispose()) });
  pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
  pi.registerCommand("child", {
    handler: async (options, ctx) => {
      const child = JSON.parse(options) as Child;
      await (child.kind === "process" ? startProcess : startSession)(ctx, child);
    },
  });
}
