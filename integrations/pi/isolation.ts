// orchestration.isolation: each request of a child works in a checkout of its own, and lands when it is finished.
import { randomBytes } from "node:crypto";
import { type Checkouts, describeConflicts } from "./checkouts.ts";
import type { Status } from "./protocol.ts";
import { messageOf } from "./text.ts";

const PREFIX = "child-";
const MAX_SUBJECT_CHARACTERS = 72;
/** Landed checkouts stay only so that they can be undone. */
const KEPT_FOR_UNDO = 10;

export interface Parent {
  checkouts: Checkouts;
  /** The one that the parent works in. */
  checkout?: string;
  /** The checkouts that have landed since Pi started, in that order. */
  landed: string[];
  status(): Promise<Status>;
  notify(message: string, level: "info" | "warning"): void;
  /** For the parent's model. */
  remark(note: string): void;
}

interface Work {
  name: string;
  lastWriterWins: boolean;
}

function subjectOf(instruction: string): string {
  const line = instruction.trim().split("\n", 1)[0]?.replace(/\p{C}/gu, " ").trim();
  return line ? line.slice(0, MAX_SUBJECT_CHARACTERS) : "A subagent's work";
}

export class Isolation {
  private instruction?: string;
  private work?: Promise<Work | undefined>;
  private landing: Promise<unknown> = Promise.resolve();

  constructor(private readonly parent: Parent) {}

  /** The first message of a request names its commit. */
  hear(instruction: string): void {
    this.instruction ??= instruction;
  }

  /** The checkout for a call, if it is to have one. A failure refuses the call, and the next tries again. */
  async checkout(): Promise<string | undefined> {
    if (this.parent.checkout && !this.work) return this.parent.checkout;
    const work = (this.work ??= this.landing.then(() => this.begin()));

    try {
      return (await work)?.name ?? this.parent.checkout;
    } catch (error) {
      if (this.work === work) this.work = undefined;
      throw error;
    }
  }

  /** Work that is not finished, or cannot land, stays in its checkout. */
  async end(isFinished: boolean): Promise<void> {
    const begun = this.work?.catch(() => undefined);
    const subject = subjectOf(this.instruction ?? "");

    this.work = this.instruction = undefined;
    await (this.landing = this.landing.then(async () => {
      const work = await begun;
      if (!work) return;
      const obstacle = await this.land(work, isFinished, subject).catch(messageOf);
      if (!obstacle) return;
      const told = `a subagent's work is not in the workspace: ${obstacle}. It is kept in checkout ${work.name}`;
      this.parent.notify(`${told}; see /checkout diff ${work.name}`, "warning");
      this.parent.remark(`${told}, for the user to apply.`);
    }));
  }

  private async begin(): Promise<Work | undefined> {
    const { checkouts } = this.parent;
    const { isolation } = await this.parent.status();
    const name = PREFIX + randomBytes(4).toString("hex");

    if (isolation === "none") return undefined;
    // A worktree needs a commit to start from.
    if (isolation === "worktree" && (await checkouts.create(name, "worktree").catch(() => undefined))) {
      return { name, lastWriterWins: false };
    }
    await checkouts.create(name, "auto");
    return { name, lastWriterWins: isolation === "overlayfs" };
  }

  /** Gives why it did not. */
  private async land(
    { name, lastWriterWins }: Work,
    isFinished: boolean,
    subject: string,
  ): Promise<string | undefined> {
    const { checkouts } = this.parent;
    const { changes, others } = await checkouts.changes(name);

    if (!changes.length && !others) return checkouts.discard(name).then(() => undefined);
    if (!isFinished) return "it was stopped before it had finished";
    if ((await this.parent.status()).mode === "read-only") return "the mode is read-only";
    const all = await checkouts.list();
    const commits = all.some((checkout) => checkout.name === name && checkout.isRepository);
    const result = await checkouts.apply(name, commits ? subject : undefined, lastWriterWins);
    if (result.conflicts.length) return describeConflicts(result);
    const where = result.commit ? ` as commit ${result.commit.slice(0, 12)}` : "";
    this.parent.notify(
      [`a subagent's work landed${where}; /checkout undo ${name} takes it back`, ...result.notes].join("; "),
      "info",
    );
    this.parent.landed.push(name);
    await this.tidy().catch(() => undefined);
    return undefined;
  }

  private async tidy(): Promise<void> {
    const { checkouts, landed } = this.parent;
    const latestFirst = (await checkouts.list())
      .filter(({ name, state }) => name.startsWith(PREFIX) && state === "applied")
      .sort((a, b) => landed.indexOf(b.name) - landed.indexOf(a.name) || b.created - a.created);

    for (const { name } of latestFirst.slice(KEPT_FOR_UNDO)) {
      const { changes, others } = await checkouts.changes(name);
      if (!changes.length && !others && name !== this.parent.checkout) await checkouts.discard(name);
    }
  }
}
