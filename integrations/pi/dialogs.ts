// Puts cordon's questions to the user, one at a time.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { HumanAnswer, HumanQuestion } from "./protocol.ts";
import { visible } from "./text.ts";

/** A second dialog would cover the first, and take the key that was meant for it. */
export class DialogQueue {
  private last: Promise<unknown> = Promise.resolve();

  run<Result>(show: () => Promise<Result>): Promise<Result> {
    const shown = this.last.then(show);
    this.last = shown.catch(() => undefined);
    return shown;
  }
}

/** Pi's editor takes no signal, and passes control characters on to the terminal. */
function editPath(ui: ExtensionUIContext, path: string, signal: AbortSignal): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => resolve(undefined));
    ui.editor("The path or pattern for the rule", visible(path) === path ? path : "").then(resolve, reject);
  });
}

export async function askHuman(
  ui: ExtensionUIContext,
  question: HumanQuestion,
  signal: AbortSignal,
): Promise<HumanAnswer> {
  const labels = question.choices.map((choice) => choice.label);
  const label = signal.aborted ? undefined : await ui.select(question.message, labels, { signal });
  const choice = question.choices.find((offered) => offered.label === label);

  if (!choice) return {};
  if (choice.editsPath) {
    const path = (await editPath(ui, question.path ?? "", signal))?.trim();
    return path ? { choice: choice.id, path } : {};
  }
  if (choice.id !== "deny") return { choice: choice.id };
  return { choice: choice.id, reason: await ui.input("Tell the agent why, if you like", "", { signal }) };
}
