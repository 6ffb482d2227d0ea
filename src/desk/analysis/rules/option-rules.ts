import { atLeast, largest, type Maybe, magnitude, percentChange, product } from "../../numbers.ts";
import type { Position } from "../book.ts";
import { boughtOptions, gap, offence, type Rule } from "./rule.ts";

export const expiryRunway: Rule = {
  number: 5,
  id: "expiry_runway",
  title: "Long options have time left",
  unit: "days to expiry",
  read(inputs) {
    const { limits } = inputs;
    const { watch, act, exempt_delta } = limits.expiry_runway;
    const deltaOf = ({ quote }: Position): Maybe => magnitude(quote?.greeks?.delta ?? null);
    const options = boughtOptions(inputs).filter((option) => !atLeast(deltaOf(option), exempt_delta));
    const findings = options.map((option) => {
      if (option.dte === null) return gap(`the expiry of ${option.label}`);
      if (option.dte >= watch) return null;
      if (deltaOf(option) === null) return gap(`the delta of ${option.label}, which expires in ${option.dte} days`);
      return offence(option, option.dte < act ? "act" : "watch", option.dte, option.value_base);
    });
    const days = options.flatMap(({ dte }) => dte ?? []);
    return { observed: days.length === 0 ? null : Math.min(...days), threshold: limits.expiry_runway, findings };
  },
};

export const exitDiscipline: Rule = {
  number: 13,
  id: "exit_discipline",
  title: "Losing long options are not left to die",
  unit: "% of premium lost",
  read(inputs) {
    const { limits } = inputs;
    const { watch, act } = limits.exit_discipline;
    const lostOf = ({ average_cost, mark }: Position): Maybe => product(percentChange(average_cost, mark), -1);
    const options = boughtOptions(inputs);
    const findings = options.map((option) => {
      const lost = lostOf(option);
      if (lost === null) return gap(`the cost or mark of ${option.label}`);
      return offence(option, lost >= act ? "act" : lost >= watch ? "watch" : null, lost, option.value_base);
    });
    return { observed: largest(options.map(lostOf)), threshold: limits.exit_discipline, findings };
  },
};
