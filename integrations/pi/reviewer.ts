// Reaches the reviewer through Pi's model registry. cordon words the prompt, keeps the deadline and reads the verdict.
import { type Api, getSupportedThinkingLevels, type Model, type ModelThinkingLevel } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ReviewerQuestion } from "./protocol.ts";
import { textOf } from "./text.ts";

const CURRENT = "CURRENT";

function findModel(ctx: ExtensionContext, name: string): Model<Api> {
  const [provider = "", ...id] = name.split("/");
  const model =
    name === CURRENT ? (ctx.model as Model<Api> | undefined) : ctx.modelRegistry.find(provider, id.join("/"));

  if (!model) throw new Error(`Pi has no model ${name}; set autoReview.model to CURRENT or to provider/model-id`);
  return model;
}

/** Pi would lower a level that the model lacks, and not say so. */
function findLevel(ctx: ExtensionContext, model: Model<Api>, name: string): ModelThinkingLevel | undefined {
  const supported = getSupportedThinkingLevels(model);
  const level = supported.find((candidate) => candidate === name);

  if (name === CURRENT) return ctx.thinkingLevel;
  if (!level) throw new Error(`${model.id} has no thinking level ${name}; it has ${supported.join(", ")}`);
  return level;
}

export async function askReviewer(
  ctx: ExtensionContext,
  question: ReviewerQuestion,
  signal: AbortSignal,
): Promise<{ text: string }> {
  const model = findModel(ctx, question.model);
  const level = findLevel(ctx, model, question.thinkingLevel);
  const messages = [{ role: "user" as const, content: question.prompt, timestamp: Date.now() }];
  const reply = await ctx.modelRegistry
    .streamSimple(
      model,
      { systemPrompt: question.system, messages },
      { reasoning: level === "off" ? undefined : level, signal },
    )
    .result();

  if (reply.stopReason === "error" || reply.stopReason === "aborted")
    throw new Error(reply.errorMessage ?? reply.stopReason);
  // An answer that was cut short is no verdict, and so a refusal.
  return { text: reply.stopReason === "stop" ? textOf(reply.content) : "" };
}
