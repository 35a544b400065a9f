// Finds the cordon program, and the other places from which Pi takes code that runs outside the sandbox.
import { accessSync, constants, existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { repositoryAround } from "./places.ts";

const HERE = dirname(fileURLToPath(import.meta.url));
const CHECKOUT = resolve(HERE, "../..");

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** PATH may lead into the project, as node_modules/.bin does, where a confined command could have left a cordon. */
function onPath(name: string, workspace: string): string[] {
  const home = resolve(process.env.HOME ?? sep) + sep;
  const writable = [workspace, repositoryAround(workspace) ?? workspace]
    .map((tree) => join(realpathSync(tree), sep))
    .filter((tree) => !home.startsWith(tree));

  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((directory) => isAbsolute(directory) && isProgram(join(directory, name)))
    .map((directory) => join(realpathSync(directory), name))
    .filter((path) => !writable.some((tree) => path.startsWith(tree)));
}

/** `cordon setup pi` leaves the path of the program that ran it. */
function recorded(): string[] {
  const file = join(HERE, "program");
  return existsSync(file) ? [readFileSync(file, "utf8").replace(/\n$/, "")] : [];
}

export function findProgram(workspace: string): string {
  const named = process.env.CORDON_BIN;

  if (named) {
    const found = (named.includes(sep) ? [resolve(named)] : onPath(named, workspace)).find(isProgram);
    if (!found) throw new Error(`CORDON_BIN names ${named}, which is no program; correct it or unset it`);
    return found;
  }
  const found = [...onPath("cordon", workspace), ...recorded(), join(CHECKOUT, "build/cordon")].find(isProgram);
  if (found) return found;
  const build = join(CHECKOUT, "tools/build");
  const fix = existsSync(build) ? `run ${build}` : "run `cordon setup pi` again";
  throw new Error(`the cordon program was not found; ${fix}, put it on PATH, or set CORDON_BIN`);
}

/** Pi keeps compiled code in the temporary directory, which commands can write. */
export function codeToGuard(program: string): string[] {
  const compileCache = process.env.NODE_COMPILE_CACHE || join(tmpdir(), "node-compile-cache");
  return [program, HERE, resolve(tmpdir(), "jiti"), resolve(compileCache)];
}
