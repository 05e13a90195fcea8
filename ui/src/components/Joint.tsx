export type Tone = "good" | "warn" | "bad" | "plain";

/** How the post sits in the rail: the mark shows a verdict by its shape as well as its colour. */
export type Fit = "brand" | "working" | "tight" | "gap" | "askew" | "half" | "drawn";

export function Joint({ fit, tone = "plain", size = 16 }: { fit: Fit; tone?: Tone; size?: number }) {
  return (
    <svg
      className="joint"
      data-fit={fit}
      data-tone={tone}
      width={size}
      height={size}
      viewBox="0 0 24 24"
      aria-hidden="true"
    >
      <path
        className="rail"
        d="M3 2h18a1 1 0 0 1 1 1v5.6a1 1 0 0 1-1 1h-5.9V4.5H8.9v5.1H3a1 1 0 0 1-1-1V3a1 1 0 0 1 1-1z"
      />
      <path className="post" d="M9.7 5.3h4.6v5.1h1.6V21a1 1 0 0 1-1 1H9.1a1 1 0 0 1-1-1V10.4h1.6z" />
    </svg>
  );
}
