// Pi's find, over the files that ripgrep lists inside the sandbox.
import { basename, isAbsolute, join } from "node:path";
import { createFindToolDefinition, type FindOperations } from "@earendil-works/pi-coding-agent";
import { type AgentOf, type Call, confined, type Tool } from "./calls.ts";
import { NUL } from "./lines.ts";
import { repositoryAround } from "./places.ts";
import { ripgrep } from "./ripgrep.ts";

const TOKEN = /(?<=^|\/)\*\*(?:\/|$)|\*+|\[[!^]?\]?[^\]]*\]|\\?./gsu;

/** As in fd, which Pi would use: a wildcard matches a leading dot, and a pattern in lower case ignores case. */
function expressionFor(glob: string): RegExp {
  let depth = 0;
  const source = glob.replace(TOKEN, (token, offset: number) => {
    const isWholeName = offset === 0 || glob[offset - 1] === "/";
    if (token === "**/") return "(?:.*/)?";
    if (token === "**" && isWholeName && offset + token.length === glob.length) return ".+";
    if (token.startsWith("*")) return "[^/]*";
    if (token === "?") return "[^/]";
    if (token.startsWith("[") && token.length > 1) return token.replace(/^\[!/, "[^").replace(/^(\[\^?)\]/, "$1\\]");
    if (token === "{" && ++depth) return "(?:";
    if (token === "}" && depth > 0 && depth--) return ")";
    if (token === "," && depth > 0) return "|";
    return token.replace(/^\\(?=.)/s, "").replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  });

  try {
    return new RegExp(`^${source}$`, glob === glob.toLowerCase() ? "si" : "s");
  } catch (error) {
    throw new Error(`${glob} is no valid pattern; close each { and [, or escape it with \\`, { cause: error });
  }
}

function matcherFor(pattern: string, root: string): (relative: string) => boolean {
  const glob = pattern.replace(/^(\.\/)+/, "") || "*";
  const expression = expressionFor(glob);

  if (isAbsolute(glob)) return (relative) => expression.test(join(root, relative));
  return (relative) => expression.test(glob.includes("/") ? relative : basename(relative));
}

function operations(call: Call): FindOperations {
  return {
    exists: async (path) => {
      if (!(await call.succeed("file/list", { path })).entries) throw new Error(`Not a directory: ${path}`);
      return true;
    },
    glob: async (pattern, cwd, { limit }) => {
      const matches = matcherFor(pattern, cwd);
      const directories = new Set<string>();
      const found: string[] = [];
      const onRecord = (record: string): boolean => {
        const file = record.replace(/^\.\//, "");
        for (let slash = 0; (slash = file.indexOf("/", slash + 1)) > 0;) {
          const directory = file.slice(0, slash);
          if (!directories.has(directory) && matches(directory)) found.push(`${directory}/`);
          directories.add(directory);
        }
        if (matches(file)) found.push(file);
        return found.length < limit;
      };
      // As in Pi: .gitignore counts outside a repository too, and inside one it stops at a nested repository.
      const ignoring = repositoryAround(cwd) ? [] : ["--no-require-git"];
      const args = ["--files", "--null", ...ignoring, "--glob=!.git", "--", "."];
      await ripgrep(call, { cwd, args, terminator: NUL, onRecord });
      return found.sort();
    },
  };
}

export function findTool(agentOf: AgentOf): Tool {
  return confined(agentOf, createFindToolDefinition("."), (call) =>
    createFindToolDefinition(call.ctx.cwd, { operations: operations(call) }),
  );
}
