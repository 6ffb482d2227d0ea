const EXTENSIONS =
  /\.([cm]?[jt]sx?|json[c5]?|md|mdx|ya?ml|toml|s?css|html|py|rb|go|rs|java|kts?|swift|c|h|cc|[ch]pp|cs|php|sh|sql|txt|xml|vue|svelte|lock|png|jpe?g|svg)$/i;
const SHAPE =
  /^((?:\/|\.\/)?(?:[\p{L}\d_@.+$[\]()-]+\/)*[\p{L}\d_@.+$[\]-]*\.[a-z]\w{0,9})(?:(?::|#L)(\d{1,7})(?:[-:]L?\d+)?)?$/iu;

/** The file, and perhaps the line, that a word such as `src/cart.ts:12` names. `user.name` and `a.example:80/b` name none. */
export function namedPath(word: string): { path: string; line?: number } | undefined {
  const [, path, line] = (word.length <= 500 && SHAPE.exec(word.replaceAll("%5B", "[").replaceAll("%5D", "]"))) || [];
  if (!path || !(path.includes("/") || EXTENSIONS.test(path))) return undefined;
  return { path: path.replace(/^\.\//, ""), line: Number(line) || undefined };
}

interface MarkdownNode {
  type: string;
  value?: string;
  url?: string;
  children?: MarkdownNode[];
}

/** Makes a link of each code span that names a file, and of each word that does and has a folder or a line. */
export function linkPaths(node: MarkdownNode): void {
  if (node.type.startsWith("link")) return;
  node.children &&= node.children.flatMap((child) => {
    const link = (value = ""): MarkdownNode => ({ type: "link", url: value, children: [{ type: child.type, value }] });
    if (child.type === "inlineCode") return namedPath(child.value ?? "") ? link(child.value) : child;
    if (child.type !== "text") {
      linkPaths(child);
      return child;
    }
    const pieces = (child.value ?? "").split(/(?<![^\s("'])([\w.@-]{1,100}[/:][\w./:@-]{0,300}\w)/);
    return pieces.map((value, at) => (at % 2 && namedPath(value) ? link(value) : { type: "text", value }));
  });
}
