// Keeps hold of a session that lacks this extension: after a reload that failed, or in a child of a Pi that was given
// the extension with -e. Pi would use its own tools there, and say nothing. It has no hook that outlasts an extension,
// so this wraps the methods through which each session gets its tools and its events.
import {
  type BuildSystemPromptOptions,
  createSyntheticSourceInfo,
  type ExtensionContext,
  type ExtensionEvent,
  ExtensionRunner,
  type RegisteredTool,
} from "@earendil-works/pi-coding-agent";
import type { Tool } from "./calls.ts";

const KEY = Symbol.for("cordon.pi.failsafe.1");

/** cordon's part in one session. It hears of everything before any extension does. */
export interface Presence {
  tools: Tool[];
  onEvent(event: ExtensionEvent, runner: ExtensionRunner): Promise<void>;
  onPrompt(options: BuildSystemPromptOptions, ctx: ExtensionContext): Promise<void>;
}

interface Failsafe {
  /** By each definition that this extension has registered, in any session. */
  own: WeakMap<object, Presence>;
  standIn: Presence;
}

function install(standIn: Presence): Failsafe {
  const failsafe: Failsafe = { own: new WeakMap(), standIn };
  const sourceInfo = createSyntheticSourceInfo("<cordon>", { source: "cordon" });
  const { prototype } = ExtensionRunner;
  // eslint-disable-next-line @typescript-eslint/unbound-method -- Each is called with its own `this`.
  const { getAllRegisteredTools, emit, emitBeforeAgentStart } = prototype;
  const presenceIn = (runner: ExtensionRunner): Presence =>
    getAllRegisteredTools
      .call(runner)
      .map((tool) => failsafe.own.get(tool.definition))
      .find(Boolean) ?? failsafe.standIn;

  prototype.getAllRegisteredTools = function (this: ExtensionRunner): RegisteredTool[] {
    const registered = getAllRegisteredTools.call(this);
    const own = new Set(
      registered.filter((tool) => failsafe.own.has(tool.definition)).map((tool) => tool.definition.name),
    );
    const missing = failsafe.standIn.tools.filter((tool) => !own.has(tool.name));

    return [
      ...registered.filter((tool) => !missing.some(({ name }) => name === tool.definition.name)),
      ...missing.map((definition) => ({ definition, sourceInfo })),
    ];
  };
  prototype.emit = async function (this: ExtensionRunner, event: Parameters<typeof emit>[0]) {
    // The context of a session that has been disposed of throws.
    await presenceIn(this)
      .onEvent(event, this)
      .catch(() => undefined);
    return emit.call(this, event);
  } as typeof emit;
  prototype.emitBeforeAgentStart = async function (this: ExtensionRunner, trigger, options) {
    await presenceIn(this).onPrompt(options, this.createContext());
    return emitBeforeAgentStart.call(this, trigger, options);
  };
  return failsafe;
}

/** A session that has not registered the tools of `own` gets the stand-in. */
export function keepPresence(own: Presence, standIn: Presence): void {
  const failsafe = ((globalThis as { [KEY]?: Failsafe })[KEY] ??= install(standIn));

  for (const tool of own.tools) failsafe.own.set(tool, own);
  failsafe.standIn = standIn;
}
