// /pi-sandbox init: writes a pi-sandbox.json with that format's defaults.
import { randomUUID } from "node:crypto";
import { lstatSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { visible } from "./text.ts";

const NAME = "pi-sandbox.json";
const DEFAULTS = {
  mode: "workspace-write",
  runnerCommand: null,
  runnerFailureSignatures: null,
  probeTimeoutMs: 5000,
  includeGitRoot: true,
  approvalMode: "auto-review",
  autoReview: { model: "CURRENT", thinkingLevel: "CURRENT" },
  autoReviewTimeoutMs: 90000,
};

function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

function replace(path: string, content: string): void {
  const temporary = `${path}.${randomUUID()}`;

  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporary, content, { flag: "wx" });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Gives the path that was written, if one was. */
export async function initConfig(ctx: ExtensionContext): Promise<string | undefined> {
  const [global, project] = [join(getAgentDir(), NAME), join(ctx.cwd, ".pi", NAME)];
  const paths = new Map([
    [`Global (${visible(global)})`, global],
    [`Project (${visible(project)})`, project],
  ]);
  const title = `Where should ${NAME} go?\nThat format hides no secrets: commands will be able to read ~/.ssh.`;

  if (!ctx.hasUI) throw new Error("/pi-sandbox init asks where to write; run it in Pi's terminal interface");
  const path = paths.get((await ctx.ui.select(title, [...paths.keys()])) ?? "");
  if (!path) return undefined;
  // The user's own link is followed. A project's could lead anywhere.
  if (path === project && isLink(dirname(path))) throw new Error(`${dirname(path)} is a symlink; make it a directory`);
  const exists = lstatSync(path, { throwIfNoEntry: false });
  if (exists && !(await ctx.ui.confirm(`Overwrite ${NAME}?`, `${visible(path)} exists already.`))) return undefined;
  replace(path === global && isLink(path) ? realpathSync(path) : path, JSON.stringify(DEFAULTS, null, 2) + "\n");
  return path;
}
