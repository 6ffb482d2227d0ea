// Remembers what each step was made from, so that it is repeated only when that changes. It imports only Node.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

export const root = join(dirname(fileURLToPath(import.meta.url)), "..");

const isFile = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.isFile();
const read = (path) => readFileSync(join(root, path));

function sourcesIn(folder) {
  const paths = readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name));
  return paths.filter((path) => isFile(path) && !/\.(test|fixture)\.tsx?$/.test(path));
}

function withImports(paths) {
  const found = new Set(paths);
  for (const path of found) {
    for (const [, name] of String(read(path)).matchAll(/(?:from|import) ?\(?"(\.\.?\/[^"]+)"/g)) {
      const imported = join(dirname(path), name);
      if (isFile(imported)) found.add(imported);
    }
  }
  return [...found];
}

function stamp(file, ingredients) {
  const path = join(root, file);
  function fingerprint() {
    const hash = createHash("sha256");
    for (const each of ingredients()) hash.update(each);
    return hash.digest("hex");
  }
  const forget = () => rmSync(path, { force: true });
  return {
    forget,
    isCurrent: () => existsSync(path) && readFileSync(path, "utf8") === fingerprint(),
    async renew(step) {
      const before = fingerprint();
      forget();
      await step();
      writeFileSync(path, before);
    },
  };
}

function part(name, entries) {
  const tooling = ["package.json", "package-lock.json", "tsconfig.json", "tsconfig.types.json", "scripts/build.js"];
  return stamp(`dist/.built-${name}`, () =>
    withImports([...tooling, ...entries()])
      .sort()
      .flatMap((path) => [path, read(path)]),
  );
}

export const installed = stamp("node_modules/.canon-installed", () => [
  `${process.platform}-${process.arch}-${process.versions.modules}`,
  read("package-lock.json"),
]);

/** The parts of `dist/`. */
export const built = {
  programs: part("programs", () => sourcesIn("src").filter((path) => relative("src/web", path).startsWith(".."))),
  app: part("app", () => sourcesIn("src/web")),
  types: part("types", () => ["src/seal/index.ts", "src/client/index.ts"]),
};
