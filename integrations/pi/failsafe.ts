// Keeps Pi's own tools from coming back. Pi would use them, and say nothing, in a session that lacks this extension:
// after a reload that failed, or in a child of a Pi that was given the extension with -e.
import { createSyntheticSourceInfo, ExtensionRunner, type RegisteredTool } from "@earendil-works/pi-coding-agent";
import type { Tool } from "./calls.ts";

const KEY = Symbol.for("cordon.pi.failsafe.1");

interface Failsafe {
  /** The definitions that this extension has registered, in any session. */
  own: WeakSet<object>;
  standIns: Tool[];
}

/** Pi has no hook that outlasts an extension, so this wraps the method from which it builds each session's tools. */
function install(): Failsafe {
  const failsafe: Failsafe = { own: new WeakSet(), standIns: [] };
  const sourceInfo = createSyntheticSourceInfo("<cordon>", { source: "cordon" });
  // eslint-disable-next-line @typescript-eslint/unbound-method -- It is called with its own `this`.
  const original = ExtensionRunner.prototype.getAllRegisteredTools;

  ExtensionRunner.prototype.getAllRegisteredTools = function (this: ExtensionRunner): RegisteredTool[] {
    const registered = original.call(this);
    const own = new Set(
      registered.filter((tool) => failsafe.own.has(tool.definition)).map((tool) => tool.definition.name),
    );
    const missing = failsafe.standIns.filter((tool) => !own.has(tool.name));

    return [
      ...registered.filter((tool) => !missing.some(({ name }) => name === tool.definition.name)),
      ...missing.map((definition) => ({ definition, sourceInfo })),
    ];
  };
  return failsafe;
}

/** A session that has not registered one of `tools` gets its stand-in. */
export function keepTools(tools: Tool[], standIns: Tool[]): void {
  const failsafe = ((globalThis as { [KEY]?: Failsafe })[KEY] ??= install());

  for (const tool of tools) failsafe.own.add(tool);
  failsafe.standIns = standIns;
}
