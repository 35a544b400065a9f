// Whether the user has trusted the project in Pi.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import {
  type ExtensionContext,
  getAgentDir,
  hasTrustRequiringProjectResources,
  ProjectTrustStore,
} from "@earendil-works/pi-coding-agent";
import { upwardsFrom } from "./places.ts";

/** Pi calls a project trusted if it had nothing to ask about, and it does not ask about a sandbox's files. */
function isTrustedUnasked(ctx: ExtensionContext): boolean {
  return (
    ctx.isProjectTrusted() &&
    !hasTrustRequiringProjectResources(ctx.cwd) &&
    new ProjectTrustStore(getAgentDir()).get(ctx.cwd) !== true
  );
}

export function trustsProject(ctx: ExtensionContext): boolean {
  return ctx.isProjectTrusted() && !isTrustedUnasked(ctx);
}

/** If one of these appears in such a project, the next reload makes that trust real and saves it, with no question. */
export function waysToTrust(ctx: ExtensionContext): string[] {
  return isTrustedUnasked(ctx) ? upwardsFrom(realpathSync(ctx.cwd)).map((above) => join(above, ".agents/skills")) : [];
}
