// JSON-RPC over a pair of streams, with cordon's notifications for output and for giving up.
import { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { NEWLINE, splitter } from "./lines.ts";
import type { CallOptions } from "./protocol.ts";
import { messageOf } from "./text.ts";

const MAX_MESSAGE_BYTES = 16 << 20;

type Params = Record<string, unknown>;

interface Message {
  id?: number | null;
  method?: string;
  params?: Params;
  result?: unknown;
  error?: { message: string };
}

interface Pending extends CallOptions {
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
}

export interface Handlers {
  /** The signal fires when no answer is wanted any more. */
  onRequest?: (method: string, params: Params, options: Required<CallOptions>) => Promise<unknown>;
  onNotice?: (message: string) => void;
}

/** cordon refuses half of a surrogate pair, in a reply that could not be matched with its request. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
}

export function keepAlive(stream: Readable | Writable, keeps: boolean): void {
  if (stream instanceof Socket) stream[keeps ? "ref" : "unref"]();
}

export class Peer {
  private readonly pending = new Map<number, Pending>();
  private readonly serving = new Map<unknown, AbortController>();
  private lastId = 0;
  failure?: Error;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly handlers: Handlers,
  ) {
    const take = splitter(NEWLINE, (line) => this.receive(line));
    input.on("data", (piece: Buffer) => {
      if (take(piece) > 2 * MAX_MESSAGE_BYTES) this.fail(new Error("cordon sent a message that is too long"));
    });
    // The owner learns of the end from the process or the socket, and knows why.
    for (const stream of [input, output])
      keepAlive(
        stream.on("error", () => undefined),
        false,
      );
  }

  async request<Result>(method: string, params: object, options: CallOptions = {}): Promise<Result> {
    if (this.failure) throw this.failure;
    if (options.signal?.aborted) throw new Error("aborted");
    const id = ++this.lastId;
    const cancel = (): void => this.send({ method: "cancel", params: { call: id } });

    this.send({ id, method, params });
    options.signal?.addEventListener("abort", cancel);
    // Node stays alive for an answer, but not for an idle cordon.
    keepAlive(this.input, true);
    try {
      const result: unknown = await new Promise((resolve, reject) =>
        this.pending.set(id, { ...options, resolve, reject }),
      );
      return result as Result;
    } finally {
      options.signal?.removeEventListener("abort", cancel);
      this.pending.delete(id);
      keepAlive(this.input, this.pending.size > 0);
    }
  }

  /** Every request fails from now on, and so do those that wait. */
  fail(failure: Error): void {
    this.failure ??= failure;
    this.output.destroy();
    for (const pending of this.pending.values()) pending.reject(this.failure);
    for (const controller of this.serving.values()) controller.abort();
  }

  private send(message: object): void {
    const line = JSON.stringify({ jsonrpc: "2.0", ...message }, wellFormed) + "\n";

    if (Buffer.byteLength(line) > MAX_MESSAGE_BYTES) throw new Error("the call is over 16 MiB; make it in parts");
    if (!this.failure) this.output.write(line);
  }

  private receive(line: string): void {
    try {
      const message = JSON.parse(line) as Message;
      if (message.method === undefined) this.settle(message);
      else if (message.id === undefined) this.notice(message.method, message.params ?? {});
      else void this.serve(message.id, message.method, message.params ?? {});
    } catch (error) {
      this.fail(new Error(`cordon's answer could not be read (${messageOf(error)}); run /reload`));
    }
  }

  private settle({ id, result, error }: Message): void {
    if (id === null) throw new Error(error?.message);
    const pending = this.pending.get(id ?? 0);
    if (error) pending?.reject(new Error(error.message));
    else pending?.resolve(result);
  }

  private notice(method: string, params: Params): void {
    if (method === "output") {
      this.pending
        .get(Number(params.call))
        ?.onOutput?.(Buffer.from(String(params.data), "base64"), String(params.stream));
    } else if (method === "notice") {
      this.handlers.onNotice?.(String(params.message));
    } else {
      this.serving.get(params.question ?? params.call)?.abort();
    }
  }

  private async serve(id: number | null, method: string, params: Params): Promise<void> {
    const controller = new AbortController();
    const onOutput = (data: Buffer, stream: string): void =>
      this.send({ method: "output", params: { call: id, stream, data: data.toString("base64") } });

    this.serving.set(id, controller);
    try {
      this.send({
        id,
        result: await this.handlers.onRequest?.(method, params, { signal: controller.signal, onOutput }),
      });
    } catch (error) {
      this.send({ id, error: { code: -32000, message: messageOf(error).slice(0, 4096) } });
    } finally {
      this.serving.delete(id);
    }
  }
}
