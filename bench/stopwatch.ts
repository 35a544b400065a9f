// Has Pi report how long each tool call takes, from inside its own process.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function stopwatch(pi: ExtensionAPI): void {
  let beganMs = 0;

  pi.on("tool_call", () => {
    beganMs = performance.now();
  });
  pi.on("tool_result", ({ isError }, ctx) => {
    ctx.ui.notify(`stopwatch ${performance.now() - beganMs} ${isError ? "failed" : "worked"}`);
  });
}
