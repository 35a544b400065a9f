// The part of `cordon serve`'s protocol that the extension uses. docs/serve.md describes it.

export const MODES = ["read-only", "workspace-write", "danger-full-access"] as const;
export type Mode = (typeof MODES)[number];

export interface Failure {
  code: string;
  message: string;
}

export interface Outcome {
  text: string;
  notes: string;
  isError: boolean;
  cancelled: boolean;
  exitCode?: number;
  timedOut?: boolean;
  error?: Failure;
  data?: string;
  entries?: string[] | null;
  more?: boolean;
}

export interface Status {
  workspace: string;
  mode: Mode;
  modeSource: string;
  modeWhenEnabled?: Mode;
  approvalMode: string;
  rejectAll: boolean;
  isolation: "none" | "worktree" | "overlayfs";
  grants: string[];
  hostGrants?: string[];
  askOnConnect?: boolean;
  files: { path: string; format: string; trusted: boolean }[];
  warnings: string[];
  rules?: { level: string; path: string; source: string }[];
  backend?: string;
  network?: string;
  allowHosts?: string[];
  resolve?: string[];
  allowPorts?: number[];
  publish?: number[];
  lost?: string[];
  error?: Failure;
}

export interface HumanQuestion {
  kind: "escalation" | "grant" | "request";
  message: string;
  choices: { id: string; label: string; editsPath?: boolean }[];
  path?: string;
}

export interface HumanAnswer {
  choice?: string;
  reason?: string;
  path?: string;
}

export interface ReviewerQuestion {
  system: string;
  prompt: string;
  model: string;
  thinkingLevel: string;
}

/** What a child may ask for, in this process or another. */
export const CHILD_METHODS = [
  "agent/status",
  "turn/start",
  "turn/end",
  "tool/call",
  "file/read",
  "file/write",
  "file/edit",
  "file/list",
  "process/spawn",
] as const;
export type Method = (typeof CHILD_METHODS)[number];
export type ResultOf<M extends Method> = M extends "agent/status" ? Status : Outcome;

export interface CallOptions {
  signal?: AbortSignal;
  onOutput?: (data: Buffer, stream: string) => void;
}

/** One of cordon's agents. */
export interface Agent {
  call<M extends Method>(method: M, params?: object, options?: CallOptions): Promise<ResultOf<M>>;
  /** It never fails. */
  close(): Promise<void> | void;
}
