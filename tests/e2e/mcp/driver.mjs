// Works one of the official MCP clients for client.py. Orders come on stdin and events go to stdout, as JSON lines.
import process from "node:process";
import { createInterface } from "node:readline";

const libraries = {
  sdk: async () => ({
    ...(await import("@modelcontextprotocol/sdk/client/index.js")),
    ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
    elicit: (await import("@modelcontextprotocol/sdk/types.js")).ElicitRequestSchema,
    callTool: (client, params, options) => client.callTool(params, undefined, options),
  }),
  client: async () => ({
    ...(await import("@modelcontextprotocol/client")),
    ...(await import("@modelcontextprotocol/client/stdio")),
    elicit: "elicitation/create",
    callTool: (client, params, options) => client.callTool(params, options),
  }),
};

const emit = (event) => process.stdout.write(JSON.stringify(event) + "\n");
const calls = new Map();
const questions = [];
let library, client;

function onQuestion(request, context) {
  return new Promise((resolve, reject) => {
    const question = questions.push({ resolve, reject }) - 1;
    (context.signal ?? context.mcpReq.signal).addEventListener("abort", () => emit({ withdrawn: question }));
    emit({ question, ...request.params });
  });
}

const orders = {
  async connect({ name, options, server }) {
    library = await libraries[name]();
    client = new library.Client({ name: "test", version: "1" }, options);
    if (options.capabilities?.elicitation) client.setRequestHandler(library.elicit, onQuestion);
    const transport = new library.StdioClientTransport({ ...server, stderr: "pipe" });
    transport.stderr.on("data", (data) => emit({ stderr: String(data) }));
    client.onerror = (error) => emit({ complaint: String(error) });
    await client.connect(transport);
    return {
      pid: transport.pid,
      serverInfo: client.getServerVersion(),
      capabilities: client.getServerCapabilities(),
      instructions: client.getInstructions(),
      protocolVersion: client.getNegotiatedProtocolVersion?.(),
    };
  },
  ping: () => client.ping(),
  listTools: () => client.listTools(),
  callTool({ id, name, arguments: given }) {
    calls.set(id, new AbortController());
    return library.callTool(client, { name, arguments: given }, { signal: calls.get(id).signal });
  },
  abort: ({ call }) => calls.get(call).abort(),
  answer: ({ question, result }) =>
    result ? questions[question].resolve(result) : questions[question].reject(new Error("the dialog broke")),
  close: () => client?.close(),
};

async function obey(order) {
  try {
    emit({ id: order.id, result: (await orders[order.order](order)) ?? null });
  } catch (error) {
    emit({ id: order.id, error: { code: error.code, message: error.message } });
  }
}

for await (const line of createInterface({ input: process.stdin })) obey(JSON.parse(line));
await orders.close();
