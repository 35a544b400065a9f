// What the tools share: one call's way to cordon, and the arguments that ask for more.
import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type TObject, Type } from "typebox";
import type { Agent, CallOptions, Method, Outcome } from "./protocol.ts";
import { messageOf } from "./text.ts";

export type AgentOf = (ctx: ExtensionContext) => Promise<Agent>;
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- Pi's own type for a tool of any shape has them.
export type Tool = ToolDefinition<any, any>;

export interface Escalation {
  sandbox_permissions?: string;
  justification?: string;
}

export class Call {
  /** The `[sandbox:` lines of calls that worked. */
  readonly notes: string[] = [];

  constructor(
    private readonly agentOf: AgentOf,
    readonly ctx: ExtensionContext,
    readonly signal: AbortSignal | undefined,
    readonly escalation: Escalation = {},
    private readonly setting: object = {},
  ) {}

  async send(method: Exclude<Method, "agent/status">, params: object, options?: CallOptions): Promise<Outcome> {
    try {
      const agent = await this.agentOf(this.ctx);
      return await agent.call(
        method,
        { cwd: this.ctx.cwd, ...this.setting, ...params },
        { signal: this.signal, ...options },
      );
    } catch (error) {
      if (this.signal?.aborted) throw new Error("aborted", { cause: error });
      throw new Error(`[sandbox: cordon cannot make this call: ${messageOf(error)}. Tell the user.]`, { cause: error });
    }
  }

  /** The same, and an outcome that is an error is thrown. */
  async succeed(method: Exclude<Method, "agent/status">, params: object): Promise<Outcome> {
    const outcome = await this.send(method, params);

    if (outcome.isError) throw new Error(outcome.text);
    if (outcome.notes) this.notes.push(outcome.notes);
    return outcome;
  }
}

/** Pi's own tool, with operations that go through cordon. They see no context, so each call makes its own. */
export function confined(agentOf: AgentOf, original: Tool, create: (call: Call) => Tool): Tool {
  return {
    ...original,
    // Pi's settings and --tools decide which of its tools are on.
    defaultActive: false,
    async execute(id, params, signal, onUpdate, ctx) {
      const { sandbox_permissions, justification } = params as Escalation;
      const call = new Call(agentOf, ctx, signal, { sandbox_permissions, justification });
      const result = await create(call).execute(id, params, signal, onUpdate, ctx);
      return {
        ...result,
        content: [...result.content, ...call.notes.map((text) => ({ type: "text" as const, text }))],
      };
    },
  };
}

/** No enum, which the placeholders of strict schemas would fail. cordon knows those. */
export function escalating(tool: Tool): Tool {
  const permissions =
    'Leave this out at first. After the sandbox has denied this exact call, "workspace-write" or ' +
    '"danger-full-access" asks to repeat it once in that mode';
  const justification = "With sandbox_permissions: one sentence on why the user's request needs it";

  return {
    ...tool,
    parameters: Type.Object({
      ...(tool.parameters as TObject).properties,
      sandbox_permissions: Type.Optional(Type.String({ description: permissions })),
      justification: Type.Optional(Type.String({ description: justification })),
    }),
  };
}
