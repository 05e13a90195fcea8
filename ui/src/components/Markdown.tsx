import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { attempt } from "../app/toasts";
import { native } from "../backend";
import { Output } from "./Output";
import "./markdown.css";

type Props = { text: string; onOpenFile?: (path: string) => void };

/** Renders untrusted Markdown. HTML in it stays text, and no image is loaded. */
export default function Markdown({ text, onOpenFile }: Props) {
  const components: Components = {
    // The screen has the only first-level heading.
    h1: ({ children }) => <h2 className="title">{children}</h2>,
    img: ({ alt }) => <span className="soft">[Image{alt ? `: ${alt}` : ""}]</span>,
    input: ({ checked }) => <span>{checked ? "☑" : "☐"}</span>,
    pre: ({ node }) => {
      const code = node?.children[0];
      const content = code?.type === "element" ? code.children[0] : undefined;
      return <Output label="Code" text={content?.type === "text" ? content.value : ""} />;
    },
    a: ({ href = "", children }) => {
      const outside = /^https?:\/\//i.test(href);
      const inside = onOpenFile && /^[^:#/][^:#]*$/.test(href);
      if (!outside && !inside) return <span>{children}</span>;
      const open = () =>
        outside ? attempt(native("open_url", { url: href })) : onOpenFile?.(href.replace(/^\.\//, ""));
      return (
        <button type="button" className="link" title={href} onClick={open}>
          {children}
        </button>
      );
    },
  };
  return (
    <article className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    </article>
  );
}
