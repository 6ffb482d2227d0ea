import "./highlighted.css";
import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { type ReactNode, useMemo } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

/** Longer code is shown plain, since colouring it would stall a phone. */
const MAX_CHARACTERS = 20_000;

export const lowlight = createLowlight(common);

export default function Highlighted({ code, language }: { code: string; language: string }): ReactNode {
  return useMemo(() => {
    if (code.length > MAX_CHARACTERS || !lowlight.registered(language)) return code;
    return toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs });
  }, [code, language]);
}
