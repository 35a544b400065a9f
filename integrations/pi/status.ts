// Words cordon's status for the user.
import type { Status } from "./protocol.ts";
import { visible } from "./text.ts";

const MAX_RULES = 50;

export function statusLine(status: Status | undefined, checkout: string | undefined): string {
  if (!status || status.error) return "cordon: not working, see /permission";
  const backend = status.mode === "danger-full-access" ? "no sandbox" : (status.backend ?? "");
  return `cordon: ${status.mode} (${backend})${checkout ? `, in checkout ${checkout}` : ""}${status.rejectAll ? ", reject-all" : ""}`;
}

function section(title: string, items: string[]): string[] {
  return items.length ? [`${title}:`, ...items.map((item) => `  ${item}`)] : [];
}

function enforcement({ backend = "", lost = [], error }: Status): string {
  if (error) return `none, so the tools refuse: ${error.message}`;
  if (backend === "none") return "none, commands run unconfined";
  return `${backend}, ${lost.length ? `partial enforcement (lacks ${lost.join(", ")})` : "full enforcement"}`;
}

function listed(title: string, items: (string | number)[] = []): string[] {
  const more = items.length > MAX_RULES ? `, and ${items.length - MAX_RULES} more` : "";
  return items.length ? [`  ${title}: ${items.slice(0, MAX_RULES).join(", ")}${more}`] : [];
}

export function statusReport(status: Status): string {
  const rules = (status.rules ?? []).map((rule) => `${rule.level} ${rule.path} (${rule.source})`);
  const more = rules.length > MAX_RULES ? [`and ${rules.length - MAX_RULES} more`] : [];
  const files = status.files.map((file) => `${file.path} (${file.format}${file.trusted ? "" : ", not trusted"})`);

  return [
    `Mode: ${status.mode} (${status.modeSource})`,
    `Back end: ${enforcement(status)}`,
    `Workspace: ${status.workspace}`,
    `Network: ${status.network ?? "unknown"}${status.askOnConnect && status.network === "off" ? ", asks on connect" : ""}`,
    ...listed("Allowed hosts", status.allowHosts),
    ...listed("Pinned names", status.resolve),
    ...listed("Allowed ports", status.allowPorts),
    ...listed("Published ports", status.publish),
    `Approval mode: ${status.approvalMode}`,
    `Reject-all: ${status.rejectAll ? "on" : "off"}`,
    ...(status.isolation === "none" ? [] : [`Subagents' isolation: ${status.isolation}`]),
    ...section("Files", files),
    ...section("Rules", [...rules.slice(0, MAX_RULES), ...more]),
    ...section("Granted until this request ends", [...status.grants, ...(status.hostGrants ?? [])]),
    ...section("Warnings", status.warnings),
  ]
    .map(visible)
    .join("\n");
}
