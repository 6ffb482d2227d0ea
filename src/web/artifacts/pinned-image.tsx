import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import type { BoardImage } from "../../protocol/artifacts.ts";
import { attachmentQuery, useObjectUrl } from "../connection/attachments.ts";
import { Failed } from "../ui/states.tsx";

export interface Spot {
  x: number;
  y: number;
}

interface PinnedImageProps {
  roomId: string;
  image: BoardImage;
  /** Where the comment being written will go. */
  spot: Spot | undefined;
  /** Absent when no comment can be added. */
  onSpot?(spot: Spot): void;
}

const CENTRE: Spot = { x: 0.5, y: 0.5 };
const NUDGE = 0.02;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export const pinClass =
  "grid size-6 shrink-0 place-items-center rounded-full bg-accent font-semibold text-white text-xs";
const placedClass = "-translate-1/2 pointer-events-none absolute shadow-md ring-2 ring-white";

export function PinnedImage({
  roomId,
  image: { attachment, caption, comments },
  spot,
  onSpot,
}: PinnedImageProps): ReactNode {
  const bytes = useQuery(attachmentQuery(roomId, attachment));
  const url = useObjectUrl(bytes.data);
  if (bytes.error) return <Failed error={bytes.error} retry={bytes.refetch} />;

  function place({ currentTarget, clientX, clientY, detail }: MouseEvent): void {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const isKeyboard = detail === 0;
    onSpot?.(isKeyboard ? (spot ?? CENTRE) : inside((clientX - left) / width, (clientY - top) / height));
  }
  function nudge(event: KeyboardEvent): void {
    const way = ARROWS[event.key];
    if (!way || !spot) return;
    event.preventDefault();
    onSpot?.(inside(spot.x + way[0] * NUDGE, spot.y + way[1] * NUDGE));
  }
  return (
    <div className="relative bg-sunken">
      <img
        src={url}
        alt={caption || attachment.name}
        width={attachment.width ?? undefined}
        height={attachment.height ?? undefined}
        className={clsx("h-auto w-full", !url && "invisible")}
      />
      {onSpot && (
        <button
          type="button"
          aria-label={`Pin a comment to ${attachment.name}. Arrow keys move the pin`}
          data-repeats
          onClick={place}
          onKeyDown={nudge}
          className="absolute inset-0 cursor-crosshair! -outline-offset-2"
        />
      )}
      {[...comments, ...(spot ? [{ id: "new", ...spot }] : [])].map(({ id, x, y }, index) => (
        <span
          key={id}
          aria-hidden
          style={{ left: `${x * 100}%`, top: `${y * 100}%` }}
          className={clsx(pinClass, placedClass, id === "new" && "bg-black")}
        >
          {index + 1}
        </span>
      ))}
    </div>
  );
}

function inside(x: number, y: number): Spot {
  const fraction = (value: number): number => Number(Math.min(Math.max(value, 0), 1).toFixed(4));
  return { x: fraction(x), y: fraction(y) };
}
