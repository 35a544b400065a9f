// Finds the cordon program.
import { accessSync, constants, existsSync, lstatSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { canonical, holds, repositoryAround, temporaryDirectories } from "./places.ts";

export const HERE = dirname(fileURLToPath(import.meta.url));
const CHECKOUT = resolve(HERE, "../..");

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Each entry that the kernel meets on the way to a directory that exists, and last the directory. */
function wayTo(directory: string, from: string = sep): string[] {
  const way = [isAbsolute(directory) ? sep : from];

  for (const name of directory.split(sep)) {
    const entry = join(way.at(-1) ?? sep, name);
    way.push(entry, ...(lstatSync(entry).isSymbolicLink() ? wayTo(readlinkSync(entry), dirname(entry)) : []));
  }
  return way;
}

/** PATH may lead through the project, as node_modules/.bin does, where a confined command could have left a cordon. */
function onPath(name: string, workspace: string): string[] {
  const home = canonical(process.env.HOME ?? sep);
  const writable = [workspace, repositoryAround(workspace) ?? workspace, ...temporaryDirectories()]
    .map(canonical)
    .filter((tree) => !holds(tree, home));
  const isWritable = (entry: string): boolean => writable.some((tree) => holds(tree, entry));

  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((directory) => isAbsolute(directory) && isProgram(`${directory}/${name}`))
    .filter((directory) => !wayTo(directory).some(isWritable))
    .map((directory) => join(canonical(directory), name));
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
  const found = [...recorded(), ...onPath("cordon", workspace), join(CHECKOUT, "build/cordon")].find(isProgram);
  if (found) return found;
  const build = join(CHECKOUT, "tools/build");
  const fix = existsSync(build) ? `run ${build}` : "run `cordon setup pi` again";
  throw new Error(`the cordon program was not found; ${fix}, put it on PATH, or set CORDON_BIN`);
}
