// Globs as in fd. A regular expression would backtrack, and a model's pattern could then stop Pi for hours.
const TOKEN = /(?<=^|\/)\*\*(?:\/|$)|\*+|\[[!^]?\]?[^\]]*\]|\\?./gsu;

/** From the rising offsets at which the text can have been matched so far, to those after one more token. */
type Step = (text: string[], offsets: number[]) => number[];

function one(matches: (character: string) => boolean): Step {
  return (text, offsets) => offsets.filter((at) => at < text.length && matches(text[at] ?? "")).map((at) => at + 1);
}

function many(crossesSlashes: boolean): Step {
  return (text, offsets) => {
    const reached: number[] = [];

    for (let at of offsets) {
      if (at <= (reached.at(-1) ?? -1)) continue;
      reached.push(at);
      while (at < text.length && (crossesSlashes || text[at] !== "/")) reached.push(++at);
    }
    return reached;
  };
}

function sequence(steps: Step[]): Step {
  return (text, offsets) => steps.reduce((reached, step) => (reached.length ? step(text, reached) : reached), offsets);
}

function either(choices: Step[][]): Step {
  const steps = choices.map(sequence);
  return (text, offsets) => [...new Set(steps.flatMap((step) => step(text, offsets)))].sort((a, b) => a - b);
}

function stepFor(token: string, endsPath: boolean, ignoresCase: boolean): Step {
  if (token === "**/") return either([[], [many(true), one((character) => character === "/")]]);
  if (token === "**" && endsPath) return sequence([one(() => true), many(true)]);
  if (token.startsWith("*")) return many(false);
  if (token === "?") return one((character) => character !== "/");
  if (token.startsWith("[") && token.length > 1) {
    const set = new RegExp(token.replace(/^\[!/, "[^").replace(/^(\[\^?)\]/, "$1\\]"), ignoresCase ? "i" : "");
    return one((character) => set.test(character));
  }
  const literal = token.replace(/^\\(?=.)/s, "");
  return one((character) => character === literal || (ignoresCase && character.toLowerCase() === literal));
}

function parse(glob: string): Step {
  const ignoresCase = glob === glob.toLowerCase();
  const groups: { before: Step[]; choices: Step[][] }[] = [];
  let steps: Step[] = [];

  for (const { 0: token, index } of glob.matchAll(TOKEN)) {
    const group = groups.at(-1);
    if (token === "{") {
      groups.push({ before: steps, choices: [(steps = [])] });
    } else if (group && token === ",") {
      group.choices.push((steps = []));
    } else if (group && token === "}") {
      (steps = group.before).push(either(group.choices));
      groups.pop();
    } else {
      const endsPath = (index === 0 || glob[index - 1] === "/") && index + token.length === glob.length;
      steps.push(stepFor(token, endsPath, ignoresCase));
    }
  }
  if (groups.length) throw new SyntaxError("a { is not closed");
  return sequence(steps);
}

/** A wildcard matches a leading dot, and a pattern in lower case ignores case. */
export function globMatcher(glob: string): (text: string) => boolean {
  try {
    const step = parse(glob);
    return (text) => {
      const characters = Array.from(text);
      return step(characters, [0]).at(-1) === characters.length;
    };
  } catch (error) {
    throw new Error(`${glob} is no valid pattern; close each { and [, or escape it with \\`, { cause: error });
  }
}
