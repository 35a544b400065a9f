// The two tools with which the model asks for more.
import { type TProperties, Type } from "typebox";
import { type AgentOf, Call, type Tool } from "./calls.ts";

function forwarded(agentOf: AgentOf, name: string, description: string, properties: TProperties): Tool {
  return {
    name,
    label: name,
    description,
    promptSnippet: description.slice(0, description.indexOf(".")),
    parameters: Type.Object(properties),
    async execute(_id, params, signal, _onUpdate, ctx) {
      const { text } = await new Call(agentOf, ctx, signal).succeed("tool/call", { name, arguments: params });
      return { content: [{ type: "text", text }], details: undefined };
    },
  };
}

export function requestTools(agentOf: AgentOf): Tool[] {
  const text = (description: string): Type.TString => Type.String({ description });
  const grant =
    "Asks to write in one directory for the rest of the user's request. Call it only after the sandbox has " +
    "denied a path in that directory, and only if later calls will write there again. For a single use, repeat the " +
    "denied call with sandbox_permissions instead.";
  const request =
    "Asks the user to let you read or write a path, or connect to a host, for this session or for good. " +
    "Afterwards, retry only the call that failed.";
  const justification =
    'Only with "connect", after the sandbox has denied that host and port: one sentence on why the user\'s request ' +
    "needs it. The host is then asked for only until that request ends";

  return [
    forwarded(agentOf, "sandbox_grant_write", grant, {
      path: text("The directory that directly holds the denied path"),
      justification: text("One sentence on why the user's request needs it"),
    }),
    forwarded(agentOf, "sandbox_request", request, {
      access: text('"read", "write" or "connect"'),
      path: text('The file or directory; for "connect", HOST:PORT'),
      justification: Type.Optional(text(justification)),
    }),
  ];
}
