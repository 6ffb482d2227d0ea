import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkBreaks from "remark-breaks";
import remarkGfm from "remark-gfm";
import { FileLink } from "../review/file-links.tsx";
import { linkPaths, namedPath } from "../review/named-path.ts";
import { CodeBlock } from "./code-block.tsx";
import { OutsideLink } from "./outside-link.tsx";

const plugins = [remarkGfm, remarkBreaks, () => linkPaths];

const Heading: Components["h1"] = ({ node, children }) => <p data-heading={node?.tagName}>{children}</p>;

const components: Components = {
  a({ href = "", children }) {
    const file = namedPath(href);
    return file ? <FileLink to={file}>{children}</FileLink> : <OutsideLink href={href}>{children}</OutsideLink>;
  },
  img: ({ src, alt }) => <OutsideLink href={src}>Image: {alt || src}</OutsideLink>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  pre({ node }) {
    const [code] = node?.children ?? [];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    return (
      <CodeBlock
        code={text.replace(/\n$/, "")}
        language={/language-(\S+)/.exec(String(code.properties.className))?.[1]}
      />
    );
  },
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div tabIndex={0} className="overflow-x-auto">
      <table>{children}</table>
    </div>
  ),
  // An author's headings stay out of the page's own outline.
  ...Object.fromEntries(["h1", "h2", "h3", "h4", "h5", "h6"].map((tag) => [tag, Heading])),
};

export default function Formatted({ text }: { text: string }): ReactNode {
  return (
    <ReactMarkdown remarkPlugins={plugins} components={components} urlTransform={(url) => url}>
      {text}
    </ReactMarkdown>
  );
}
