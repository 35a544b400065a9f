// Gives each of Pi's sessions an agent. Pi does not say which session made another, so the first one leads.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Family, isLive } from "./family.ts";
import type { Agent } from "./protocol.ts";
import { connectToParent, inheritedLink, listenForChildren } from "./relay.ts";

const KEY = Symbol.for("cordon.pi.sessions.1");

/** When the session loaded this extension. One that never did has no events, so it cannot lead. */
type Load = "first" | "later" | "never";

interface Member {
  ctx: ExtensionContext;
  agent: Promise<Agent>;
  isSilent?: boolean;
}

export class Sessions {
  readonly family = new Family();
  private readonly members = new Map<object, Member>();
  private parentLink = inheritedLink();
  private isListening = false;
  private loads = 0;

  /** A reload evaluates every module again, so the one instance is kept outside them. */
  static shared(): Sessions {
    return ((globalThis as { [KEY]?: Sessions })[KEY] ??= new Sessions());
  }

  noteLoad(): Load {
    return this.loads++ === 0 ? "first" : "later";
  }

  agentOf(ctx: ExtensionContext, load: Load = "later"): Promise<Agent> {
    const known = this.members.get(ctx.sessionManager);

    if (known && isLive(known.ctx)) return known.agent;
    for (const [key, member] of this.members) if (!isLive(member.ctx) && !member.isSilent) this.remove(key);
    const agent = this.choose(ctx, load);
    this.members.set(ctx.sessionManager, { ctx, agent, isSilent: load === "never" });
    return agent;
  }

  leads(ctx: ExtensionContext): boolean {
    return isLive(this.family.lead) && this.family.lead.sessionManager === ctx.sessionManager;
  }

  /** A session without the extension does not say when it has finished, so its parent looks. */
  async endSilentTurns(): Promise<void> {
    for (const [key, { ctx, agent, isSilent }] of [...this.members]) {
      const isGone: boolean = !isLive(ctx);
      if (isSilent && (isGone || ctx.isIdle())) {
        await agent.then((child) => child.call("turn/end")).catch(() => undefined);
      }
      if (isSilent && isGone) this.remove(key);
    }
  }

  leave(ctx: ExtensionContext, endsSessionRules: boolean): void {
    if (this.leads(ctx)) {
      this.family.lead = undefined;
      this.family.renew(endsSessionRules);
    }
    this.remove(ctx.sessionManager);
  }

  private remove(key: object): void {
    this.members.get(key)?.agent.then(
      (agent) => agent.close(),
      () => undefined,
    );
    this.members.delete(key);
  }

  private async choose(ctx: ExtensionContext, load: Load): Promise<Agent> {
    const { family } = this;

    if (this.parentLink) {
      try {
        return await connectToParent(this.parentLink);
      } catch (error) {
        // A terminal multiplexer may have kept the variable of a Pi that ended long ago.
        if (ctx.mode !== "tui") throw error;
        this.parentLink = undefined;
      }
    }
    const { lead } = family;
    // Another extension may have made a child before Pi told this one of the user's own session.
    const mayLead = !isLive(lead) || (!lead.hasUI && (ctx.hasUI || load === "first"));
    if (load === "never" || !mayLead) return family.childAgent();
    if (isLive(lead)) this.members.set(lead.sessionManager, { ctx: lead, agent: Promise.resolve(family.childAgent()) });
    family.renew(lead !== undefined);
    family.lead = ctx;
    if (!this.isListening)
      listenForChildren(
        () => family.childAgent(),
        (error) => family.notify(error.message),
      );
    this.isListening = true;
    return family.topAgent();
  }
}
