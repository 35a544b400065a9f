// One cordon, and its top-level agent, for all the sessions of a Pi process. The lead session has the user.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { askHuman, DialogQueue } from "./dialogs.ts";
import type { Peer } from "./peer.ts";
import { codeToGuard, findProgram } from "./program.ts";
import type { Agent, HumanQuestion, Mode, ReviewerQuestion, Status } from "./protocol.ts";
import { askReviewer } from "./reviewer.ts";
import { startServer } from "./server.ts";
import { statusLine } from "./status.ts";
import { messageOf, visible } from "./text.ts";
import { trustsProject, waysToTrust } from "./trust.ts";

interface Server {
  peer: Peer;
  program: string;
}

interface Top {
  peer: Peer;
  agent: number;
  workspace: string;
}

/** Pi's context throws once its session has ended. */
export function isLive(ctx: ExtensionContext | undefined): ctx is ExtensionContext {
  try {
    return Boolean(ctx?.cwd);
  } catch {
    return false;
  }
}

export class Family {
  readonly dialogs = new DialogQueue();
  lead?: ExtensionContext;
  /** What the user has switched. It outlasts reloads, new sessions and crashes. */
  mode?: Mode;
  rejectAll = false;
  modeBeforeDisabling?: Mode;

  private server?: Server;
  private top?: Top;
  private opening?: Promise<Top>;
  private lastOpening?: Promise<unknown>;
  private hasFailedToOpen = false;
  private endsSessionRules = false;

  /** Reads the configuration anew at the next call, and starts a cordon that has crashed again. */
  renew(endsSessionRules: boolean): void {
    this.opening = undefined;
    this.endsSessionRules ||= endsSessionRules;
    if (this.server?.peer.failure) this.server = this.top = undefined;
  }

  topAgent(): Agent {
    return {
      call: async (method, params, options) => {
        const { peer, agent } = await this.ready();
        return peer.request(method, { ...params, agent }, options);
      },
      close: () => undefined, // It is kept for the next lead.
    };
  }

  /** It moves to a new top-level agent when the old one is closed. */
  childAgent(): Agent {
    let parent: Top | undefined;
    let opened: Promise<{ agent: number }> | undefined;
    return {
      call: async (method, params, options) => {
        const top = await this.ready();
        if (!opened || top !== parent) opened = top.peer.request("agent/open", { parent: top.agent });
        parent = top;
        return top.peer.request(method, { ...params, ...(await opened) }, options);
      },
      close: () => void opened?.then((child) => parent?.peer.request("agent/close", child)).catch(() => undefined),
    };
  }

  async setMode(mode: Mode): Promise<void> {
    const { peer, agent } = await this.ready();
    await peer.request("agent/setMode", { agent, mode: (this.mode = mode) });
  }

  async setRejectAll(rejectAll: boolean): Promise<void> {
    const { peer, agent } = await this.ready();
    await peer.request("agent/setRejectAll", { agent, rejectAll: (this.rejectAll = rejectAll) });
  }

  /** For the user, never the model. */
  notify(message: string, level: "warning" | "error" = "warning"): void {
    const text = `cordon: ${visible(message)}`;

    if (isLive(this.lead) && this.lead.hasUI) this.lead.ui.notify(text, level);
    else process.stderr.write(`${text}\n`);
  }

  async showStatus(): Promise<void> {
    let status: Status | undefined;
    let problem: string | undefined;

    try {
      status = await this.topAgent().call("agent/status");
      problem = status.error?.message;
    } catch (error) {
      problem = messageOf(error);
    }
    if (!isLive(this.lead)) return;
    if (problem) this.notify(`the tools will refuse: ${problem}`, "error");
    this.lead.ui.setStatus("cordon", statusLine(status));
  }

  private liveLead(): ExtensionContext {
    if (isLive(this.lead)) return this.lead;
    throw new Error("cordon's extension is not loaded in the main session; mend it and run /reload, or restart Pi");
  }

  /** A failure is not kept, so a mended file or a newly built program counts at the next call. */
  private async ready(): Promise<Top> {
    this.liveLead();
    if (this.opening) return this.opening;
    const opening = (this.opening = Promise.resolve(this.lastOpening).then(() => this.open(this.liveLead())));
    this.lastOpening = opening.then(
      () => {
        if (this.hasFailedToOpen) void this.showStatus();
        this.hasFailedToOpen = false;
      },
      () => {
        this.hasFailedToOpen = true;
        if (this.opening === opening) this.opening = undefined;
      },
    );
    return opening;
  }

  private async open(lead: ExtensionContext): Promise<Top> {
    const { peer, program } = (this.server ??= this.start(lead.cwd));
    const workspace = lead.cwd;
    const guard = [...codeToGuard(program), ...waysToTrust(lead)];
    const configuration = { pi: { trustsProject: trustsProject(lead) }, guard };

    await peer.request("initialize", { protocolVersion: 1, capabilities: { human: lead.hasUI, reviewer: true } });
    const old = this.top;
    if (old?.workspace === workspace && !this.endsSessionRules) {
      await peer.request("agent/configure", { agent: old.agent, ...configuration });
      return old;
    }
    this.top = undefined;
    this.endsSessionRules = false;
    if (old) await peer.request("agent/close", { agent: old.agent });
    const { agent } = await peer.request<{ agent: number }>("agent/open", { workspace, ...configuration });
    if (this.mode) await peer.request("agent/setMode", { agent, mode: this.mode });
    await peer.request("agent/setRejectAll", { agent, rejectAll: this.rejectAll });
    return (this.top = { peer, agent, workspace });
  }

  private start(workspace: string): Server {
    const program = findProgram(workspace);
    const onRequest = async (method: string, params: unknown, { signal }: { signal: AbortSignal }): Promise<unknown> =>
      method === "ask/human"
        ? this.dialogs.run(() => askHuman(this.liveLead().ui, params as HumanQuestion, signal))
        : askReviewer(this.liveLead(), params as ReviewerQuestion, signal);
    const onNotice = (message: string): void => this.notify(message);

    return { program, peer: startServer(program, { onRequest, onNotice }, () => void this.showStatus()) };
  }
}
