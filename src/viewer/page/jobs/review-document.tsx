import { Fragment } from "react";
import type { RowView } from "../../jobs/api.ts";
import { asText } from "../../text.ts";
import { Verbatim } from "../parts.tsx";

/** It takes the focus, so that the up and down keys scroll it. */
const takeFocus = (element: HTMLElement | null) => element?.focus({ preventScroll: true });

/** What the model was asked, and the row's other cells. */
export function ReviewDocument({ row: { id, question, turns, images, fields = {} } }: { row: RowView }) {
  const isAsked = (text: string) => text === id || (text.length > 20 && question.includes(text)) || text === question;
  const others = Object.entries(fields)
    .map(([name, value]) => [name, value === null ? "" : asText(value).trim()] as const)
    .filter(([, text]) => text !== "" && !isAsked(text));
  return (
    <article ref={takeFocus} className="review-document" tabIndex={-1} aria-label="Input">
      <h2>
        Row <bdi>{id}</bdi>
      </h2>
      {images.map((url, index) => (
        <img key={url} src={url} alt={`Page ${index + 1}, as the model saw it`} />
      ))}
      {turns ? (
        turns.map(({ role, text }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: turns may be alike, and never move.
          <Fragment key={index}>
            <h2>{role}</h2>
            <Verbatim text={text} />
          </Fragment>
        ))
      ) : (
        <Verbatim text={question} />
      )}
      {others.length > 0 && (
        <dl>
          {others.map(([name, text]) => (
            <div key={name}>
              <dt dir="auto">{name}</dt>
              <dd>
                <Verbatim text={text} />
              </dd>
            </div>
          ))}
        </dl>
      )}
    </article>
  );
}
