// The directories around a directory.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export function upwardsFrom(directory: string): string[] {
  return directory === dirname(directory) ? [directory] : [directory, ...upwardsFrom(dirname(directory))];
}

export function repositoryAround(directory: string): string | undefined {
  return upwardsFrom(directory).find((above) => existsSync(join(above, ".git")));
}
