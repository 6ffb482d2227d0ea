import { relative } from "node:path";

const FILES_SHOWN = 15;

/** A reporter that ends a run with its slowest files and its counts. */
export default class Summary {
  onTestRunEnd(files) {
    const seconds = (file) => (file.diagnostic().collectDuration + file.diagnostic().duration) / 1000;
    console.log("Slowest files:");
    for (const file of files.toSorted((a, b) => seconds(b) - seconds(a)).slice(0, FILES_SHOWN)) {
      console.log(`${seconds(file).toFixed(1).padStart(7)} s  ${relative(process.cwd(), file.moduleId)}`);
    }
    const count = (state) => files.flatMap((file) => [...file.children.allTests(state)]).length;
    console.log(`${count("passed")} passed, ${count("failed")} failed, ${count("skipped")} skipped`);
  }
}
