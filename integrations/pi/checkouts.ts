// cordon's checkout methods.
import type { Outcome } from "./protocol.ts";

const MAX_CONFLICTS_NAMED = 10;

export interface Checkout {
  name: string;
  kind: string;
  state: string;
  created: number;
  isRepository: boolean;
}

export interface Changes {
  changes: { status: string; path: string }[];
  others: number;
}

export interface Applied {
  conflicts: { path: string; reason: string }[];
  changed: number;
  commit?: string;
  notes: string[];
}

export type CheckoutOutcome = Outcome & { checkout?: unknown; checkouts?: unknown };

export function describeConflicts({ conflicts }: Applied): string {
  const named = conflicts.slice(0, MAX_CONFLICTS_NAMED).map(({ path, reason }) => `${path} (${reason})`);
  return `there are conflicts in ${named.join(", ")}${conflicts.length > named.length ? ", and more" : ""}`;
}

export class Checkouts {
  constructor(private readonly request: (method: string, params: object) => Promise<CheckoutOutcome>) {}

  create(name: string, kind?: string): Promise<Checkout> {
    return this.call("new", { name, kind });
  }

  list(): Promise<Checkout[]> {
    return this.call("list", {});
  }

  changes(name: string): Promise<Changes> {
    return this.call("diff", { name, nameStatus: true });
  }

  async patch(name: string): Promise<string> {
    return Buffer.from((await this.call<{ patch: string }>("diff", { name })).patch, "base64").toString();
  }

  async path(name: string): Promise<string> {
    return (await this.call<{ path: string }>("path", { name })).path;
  }

  apply(name: string, commit: string | undefined, force: boolean): Promise<Applied> {
    return this.call("apply", { name, commit, force });
  }

  undo(name: string): Promise<Applied> {
    return this.call("undo", { name });
  }

  discard(name: string): Promise<unknown> {
    return this.call("discard", { name });
  }

  private async call<Result>(action: string, params: object): Promise<Result> {
    const outcome = await this.request(`checkout/${action}`, params);

    if (outcome.error || outcome.cancelled) throw new Error(outcome.error?.message ?? outcome.text);
    return (outcome.checkout ?? outcome.checkouts) as Result;
  }
}
