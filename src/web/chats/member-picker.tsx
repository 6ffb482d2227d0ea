import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { Avatar, Name } from "../ui/avatar.tsx";
import { inputClass } from "../ui/field.tsx";
import { RowContent, Rows, rowClass } from "../ui/section.tsx";
import { type Invitee, isCalled } from "./invitees.ts";

const FILTER_FROM = 8;

interface MemberPickerProps {
  among: Invitee[];
  /** Handles. */
  chosen: string[];
  onChange(chosen: string[]): void;
}

export function MemberPicker({ among, chosen, onChange }: MemberPickerProps): ReactNode {
  const [filter, setFilter] = useState("");
  const toggle = (handle: string): void =>
    onChange(chosen.includes(handle) ? chosen.filter((each) => each !== handle) : [...chosen, handle]);
  return (
    <div className="flex flex-col gap-2">
      {among.length >= FILTER_FROM && (
        <input
          type="search"
          aria-label="Filter by name"
          placeholder="Filter by name"
          className={inputClass}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      <Rows>
        {among
          .filter((each) => isCalled(each, filter) || chosen.includes(each.handle))
          .map((each) => (
            <li key={each.id}>
              <label className={clsx(rowClass, "cursor-pointer hover:bg-sunken/60")}>
                <RowContent
                  leading={<Avatar of={each} presence={each.online ? "online" : undefined} />}
                  title={<Name of={each} />}
                  detail={`@${each.handle}`}
                />
                <input
                  type="checkbox"
                  className="size-5 accent-accent"
                  checked={chosen.includes(each.handle)}
                  onChange={() => toggle(each.handle)}
                />
              </label>
            </li>
          ))}
      </Rows>
    </div>
  );
}
