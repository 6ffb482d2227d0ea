import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldType, newField } from "../../protocol/artifacts.ts";
import { changeForm, newForm } from "./form.ts";

const formOf = (...fields) =>
  newForm(
    "",
    fields.map((field) => newField.parse({ label: "Answer", type: "text", ...field })),
  );
const respond = (form, values) =>
  changeForm(form, { action: "respond", values }, { by: { id: "me" } }).content.responses[0].values;
const options = ["Tea", "Café", "3"];

test.each([
  [{ type: "text" }, " two\r\nlines ", "two\nlines"],
  [{ type: "text", max: 1 }, "😀", "😀"],
  [{ type: "number", required: true }, 0, 0],
  [{ type: "number" }, " -1.5 ", -1.5],
  [{ type: "number" }, "", null],
  [{ type: "number" }, "00120.500", 120.5],
  [{ type: "number" }, "0.000000123456789012345", 1.23456789012345e-7],
  [{ type: "yes_no", required: true }, false, false],
  [{ type: "yes_no" }, "Yes", true],
  [{ type: "date" }, "2028-02-29", "2028-02-29"],
  [{ type: "choice", options }, "CAFE\u0301", "Café"],
  [{ type: "choice", options }, 3, "3"],
  [{ type: "choices", options }, ["3", "tea", "Tea"], ["Tea", "3"]],
  [{ type: "choices", options }, "tea", ["Tea"]],
])("%j reads %j as %j", (field, given, answer) => {
  expect(respond(formOf(field), { answer: given })).toEqual({ answer });
});

test.each([
  [{ required: true }, "  ", "is required"],
  [{ min: 3 }, "ab", "must be at least 3 characters"],
  [{ type: "number" }, "1,200", "must be a number, written like 1200.5"],
  [{ type: "number" }, "9".repeat(400), "must be a number"],
  [{ type: "number" }, "12345678901234567890", "has more digits than a number can hold"],
  [{ type: "number" }, "0.12345678901234567890", "has more digits than a number can hold"],
  [{ type: "number", max: 5 }, 6, "must be at most 5"],
  [{ type: "date" }, "03/04/2027", "must be a date"],
  [{ type: "date" }, "2027-02-29", "must be a date"],
  [{ type: "yes_no" }, "maybe", "must be yes or no"],
  [{ type: "choice", options }, "Milk", "must be one of: Tea, Café, 3"],
  [{ type: "choices", options, max: 1 }, ["Tea", "3"], "must be at most 1 of the options"],
])("%j refuses %j", (field, answer, problem) => {
  expect(() => respond(formOf(field), { answer })).toThrow(`"Answer" ${problem}`);
});

test.each([
  [[{ type: "choice" }], "needs options"],
  [[{ options }], "its type must be choice"],
  [[{ type: "choice", options: ["a", "A"] }], "twice"],
  [[{ min: 2, max: 1 }], "min above its max"],
  [[{ key: "a" }, { key: "a" }], "Two fields have the key a"],
])("a form of %j cannot be made", (fields, problem) => {
  expect(() => formOf(...fields)).toThrow(problem);
});

test("every field gets its own key, and a response may name it by label", () => {
  const form = formOf({ label: "名前" }, { label: "住所" }, { label: "2nd choice" }, { label: "Constructor" });
  expect(respond(form, { 住所: "here" })).toEqual({
    field: null,
    field_2: "here",
    field_2nd_choice: null,
    constructor: null,
  });
  expect(() => respond(form, { adress: "here" })).toThrow("There is no field adress");
});

test("any answer is refused, or stored in a form that reads back as itself", () => {
  const scalar = fc.oneof(
    fc.string(),
    fc.double(),
    fc.boolean(),
    fc.constantFrom(null, "tea", "12", "2027-01-01", "no"),
  );
  const answers = fc.oneof(scalar, fc.subarray([...options, "Milk"]));
  const stable = fc.property(fc.constantFrom(...fieldType.options), answers, (type, answer) => {
    const form = formOf({ type, options: type.startsWith("choice") ? options : [] });
    let stored = {};
    try {
      stored = respond(form, { answer });
    } catch (error) {
      return void expect(error.code).toBe("invalid_response");
    }
    expect(respond(form, stored)).toEqual(stored);
  });
  fc.assert(stable, { seed: 4, numRuns: 500 });
});
