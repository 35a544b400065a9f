// /checkout.
import { type Applied, describeConflicts } from "./checkouts.ts";
import type { Family } from "./family.ts";
import { visible } from "./text.ts";

const MAX_LINES = 200;
const USAGE =
  "write /checkout list|leave, or new NAME [KIND], or use|path|diff|undo|discard NAME, or apply NAME [--force] [--commit MESSAGE]";

/** Each gives the lines to show. */
type Action = (family: Family, name: string, rest: string) => Promise<string[]>;

const list: Action = async (family) => {
  const lines = (await family.checkouts.list()).map(
    ({ name, kind, state }) => `${name} (${kind}, ${state})${name === family.checkout ? ": in use" : ""}`,
  );
  return lines.length ? lines : ["There are no checkouts. /checkout new NAME makes one, and has the agent work there."];
};

const use: Action = async (family, name) => {
  await family.checkouts.changes(name);
  family.checkout = name;
  return [`The agent now works in checkout ${name}. /checkout leave ends that.`];
};

const create: Action = async (family, name, kind) => {
  const made = await family.checkouts.create(name, kind || undefined);
  return [`Made checkout ${name} (${made.kind}).`, ...(await use(family, name, ""))];
};

const leave: Action = (family) => {
  family.checkout = undefined;
  return Promise.resolve(["The agent now works in the workspace itself."]);
};

const diff: Action = async ({ checkouts }, name) => {
  const { changes } = await checkouts.changes(name);
  const patch = changes.length ? (await checkouts.patch(name).catch(() => "")).split("\n") : ["No file has changed."];
  const lines = [
    ...changes.map(({ status, path }) => `${status} ${path}`),
    ...patch.map((line) => line.replaceAll("\t", "    ")),
  ];

  return lines.length > MAX_LINES
    ? [...lines.slice(0, MAX_LINES), `cordon checkout diff ${name} shows the rest.`]
    : lines;
};

function describe(result: Applied, done: string): string[] {
  if (result.conflicts.length) throw new Error(`nothing was changed: ${describeConflicts(result)}`);
  return [`${done} ${result.changed} changes${result.commit ? `, as commit ${result.commit}` : ""}.`, ...result.notes];
}

const apply: Action = async ({ checkouts }, name, rest) => {
  const options = /^(--force(?:\s+|$))?(?:--commit\s+(.+?)(\s+--force)?)?$/s.exec(rest);

  if (!options) throw new Error(USAGE);
  const message = options[2]?.replace(/^(["'])(.*)\1$/s, "$2");
  return describe(await checkouts.apply(name, message, Boolean(options[1] ?? options[3])), "Applied");
};

const discard: Action = async (family, name) => {
  await family.checkouts.discard(name);
  return [`Discarded checkout ${name}.`, ...(name === family.checkout ? await leave(family, name, "") : [])];
};

const ACTIONS = new Map<string, [action: Action, words: number]>([
  ["list", [list, 0]],
  ["leave", [leave, 0]],
  ["new", [create, 2]],
  ["use", [use, 1]],
  ["path", [async ({ checkouts }, name) => [await checkouts.path(name)], 1]],
  ["diff", [diff, 1]],
  ["apply", [apply, 2]],
  ["undo", [async ({ checkouts }, name) => describe(await checkouts.undo(name), "Took back"), 1]],
  ["discard", [discard, 1]],
]);

export const CHECKOUT_ACTIONS = [...ACTIONS.keys()];

/** Without a name, the checkout in use is meant. */
export async function checkoutCommand(family: Family, argument: string): Promise<string> {
  const [, word = "", typed = "", rest = ""] = /^(\S*)\s*([^\s-]\S*)?\s*(.*)$/s.exec(argument) ?? [];
  const [action, words = 0] = ACTIONS.get(word || "list") ?? [];
  const name = typed || (word === "new" ? "" : (family.checkout ?? ""));

  if (!action || (words ? !name : typed) || (words < 2 && rest)) throw new Error(USAGE);
  return (await action(family, name, rest.replace(/^--kind[\s=]+/, ""))).map(visible).join("\n");
}
