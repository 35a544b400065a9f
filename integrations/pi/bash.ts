// Pi's bash tool, confined.
import { type BashOperations, createBashToolDefinition } from "@earendil-works/pi-coding-agent";
import { type AgentOf, type Call, confined, escalating, type Tool } from "./calls.ts";
import type { Outcome } from "./protocol.ts";
import { withoutLink } from "./relay.ts";
import { messageOf } from "./text.ts";

const GUIDELINE =
  "Commands and file tools run in a sandbox, and whatever a command starts ends with it. After a denial, " +
  "a line that starts with [sandbox: gives the next step. Follow it, and do not try to get round the sandbox.";

/** Pi drops the output so far with any error but its own two, so a failure that follows output is added to it. */
async function stream(call: Call, params: object, onData: (data: Buffer) => void): Promise<Outcome | undefined> {
  const output = { hasBegun: false };
  const onOutput = (data: Buffer): void => {
    output.hasBegun = true;
    onData(data);
  };

  try {
    return await call.send("tool/call", params, { onOutput });
  } catch (error) {
    if (!output.hasBegun || call.signal?.aborted) throw error;
    onData(Buffer.from(`\n${messageOf(error)}`));
    return undefined;
  }
}

function operations(call: Call): BashOperations {
  return {
    async exec(command, cwd, { onData, timeout, env = process.env }) {
      if (timeout !== undefined && timeout < 0) throw new Error("The timeout is negative; give a number of seconds.");
      const params = {
        name: "bash",
        arguments: { command, timeout, ...call.escalation },
        cwd,
        // Node's cache is guarded, since Pi runs what is in it, and npm would be denied at every start.
        inherit: { ...withoutLink(env), NODE_DISABLE_COMPILE_CACHE: "1" },
        stream: true,
      };
      const outcome = await stream(call, params, onData);

      if (!outcome) return { exitCode: null };
      if (outcome.exitCode === undefined && !outcome.cancelled) throw new Error(outcome.text);
      // Last, since Pi keeps only the end of the output.
      if (outcome.notes) onData(Buffer.from(`\n${outcome.notes}`));
      if (outcome.cancelled) throw new Error("aborted");
      if (outcome.timedOut && timeout) throw new Error(`timeout:${timeout}`);
      if (outcome.timedOut) onData(Buffer.from("\n[sandbox: the configured time-out ended the command.]"));
      return { exitCode: outcome.exitCode ?? null };
    },
  };
}

export function bashTool(agentOf: AgentOf, commandPrefix: () => string | undefined): Tool {
  const original = createBashToolDefinition(".");
  const tool = confined(agentOf, original, (call) =>
    createBashToolDefinition(call.ctx.cwd, { operations: operations(call), commandPrefix: commandPrefix() }),
  );

  return escalating({ ...tool, promptGuidelines: [...(original.promptGuidelines ?? []), GUIDELINE] });
}
