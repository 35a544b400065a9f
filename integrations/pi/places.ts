// The directories around a directory.
import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";

export function upwardsFrom(directory: string): string[] {
  return directory === dirname(directory) ? [directory] : [directory, ...upwardsFrom(dirname(directory))];
}

export function repositoryAround(directory: string): string | undefined {
  return upwardsFrom(directory).find((above) => existsSync(join(above, ".git")));
}

export function holds(tree: string, path: string): boolean {
  return join(path, sep).startsWith(join(tree, sep));
}

/** A path that leads nowhere stays as it is. */
export function canonical(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

export function temporaryDirectories(): string[] {
  return ["/tmp", "/dev/shm", tmpdir()];
}
