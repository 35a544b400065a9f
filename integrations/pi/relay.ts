// Lets a Pi process that this one has started use this one's cordon, as a child.
import { randomUUID, timingSafeEqual } from "node:crypto";
import { connect, createServer, type Socket } from "node:net";
import { Peer } from "./peer.ts";
import { type Agent, CHILD_METHODS } from "./protocol.ts";

/** The socket's name, the child's password, and the parent's. Commands never get it. */
const LINK_VARIABLE = "CORDON_PI_PARENT";

export function inheritedLink(): string | undefined {
  return process.env[LINK_VARIABLE] || undefined;
}

export function withoutLink(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...env, [LINK_VARIABLE]: undefined };
}

/** An abstract socket leaves no file behind, and none that a command could replace. */
function addressOf(name: string): string {
  return `\0cordon-pi-${name}`;
}

function isSame(given: unknown, wanted: string): boolean {
  const bytes = Buffer.from(String(given));
  return bytes.length === wanted.length && timingSafeEqual(bytes, Buffer.from(wanted));
}

function serveChild(socket: Socket, password: string, answer: string, openChild: () => Agent): void {
  let agent: Agent | undefined;
  const peer: Peer = new Peer(socket, socket, {
    onRequest: async (name, params, options) => {
      const method = CHILD_METHODS.find((allowed) => allowed === name);
      if (agent && method) return agent.call(method, params, options);
      if (agent || !isSame(params.password, password)) {
        socket.destroy();
        return undefined;
      }
      agent = openChild();
      return answer;
    },
  });

  socket.on("close", () => {
    peer.fail(new Error("the child has gone"));
    void agent?.close();
  });
}

export function listenForChildren(openChild: () => Agent, onError: (error: Error) => void): void {
  const [name, password, answer] = [randomUUID(), randomUUID(), randomUUID()];

  createServer((socket) => serveChild(socket, password, answer, openChild))
    .on("error", onError)
    .listen(addressOf(name))
    .unref();
  process.env[LINK_VARIABLE] = [name, password, answer].join(":");
}

export async function connectToParent(link: string): Promise<Agent> {
  const [name = "", password, answer = ""] = link.split(":");
  const socket = connect(addressOf(name));
  const peer = new Peer(socket, socket, {});
  const gone = new Error(`the Pi that started this one cannot be reached; start again, without ${LINK_VARIABLE}`);

  socket.on("close", () => peer.fail(gone));
  // Once the parent has ended, anyone can take its name.
  if (!isSame(await peer.request("hello", { password }), answer)) {
    peer.fail(gone);
    throw gone;
  }
  return {
    call: (method, params = {}, options) => peer.request(method, params, options),
    close: () => void socket.destroy(),
  };
}
