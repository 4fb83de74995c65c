"""Draws the JSON of sort-cl-bench as an SVG: each row's speed-up over its fastest peer.

Of several tunings, only the first is drawn.

Usage: python bench/chart.py results.json [more.json ...] > chart.svg
"""

import json
import math
import sys
from html import escape
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 170, 170, 56, 18

Bar = tuple[str, float, str]  # the data, the ratio and the peer


def read_groups(paths: list[str]) -> tuple[str, dict[str, list[Bar]]]:
    reports = [json.loads(Path(path).read_text()) for path in paths]
    groups: dict[str, list[Bar]] = {}
    rows = [row for report in reports for row in report["rows"] if row["peers"]]
    for row in (row for row in rows if row["ours"]["name"] == rows[0]["ours"]["name"]):
        if not all(result["verified"] for result in (row["ours"], *row["peers"])):
            sys.exit(f"{row['group']}, {row['data']}: a result was not verified")
        best = min(row["peers"], key=lambda peer: peer["ratio"])
        groups.setdefault(row["group"], []).append((row["data"], best["ratio"], best["name"]))
    if not groups:
        sys.exit("no row has a peer")
    return ", ".join(sorted({report["device"] for report in reports})), groups


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def draw(device: str, groups: dict[str, list[Bar]]) -> str:
    greatest = max(ratio for bars in groups.values() for _, ratio, _ in bars)
    scale = (WIDTH - LEFT - RIGHT) / max(greatest, 1)
    parts = [text(12, 24, f"Speed-up over the fastest peer, on {device}", 'font-size="15"')]
    y = TOP
    for name, bars in groups.items():
        mean = math.exp(sum(math.log(ratio) for _, ratio, _ in bars) / len(bars))
        parts.append(text(12, y, f"{name}: geometric mean {mean:.2f}×", 'font-weight="bold"'))
        first = y + 6
        for data, ratio, peer in bars:
            y += ROW
            colour = "#2f6fb3" if ratio >= 1 else "#c8601f"
            size = f'width="{ratio * scale:.1f}" height="{ROW - 5}"'
            parts += [
                text(LEFT - 8, y, data, 'text-anchor="end"'),
                f'<rect x="{LEFT}" y="{y - 11}" {size} fill="{colour}"/>',
                text(LEFT + max(ratio, 1) * scale + 6, y, f"{ratio:.2f}× {peer}"),
            ]
        parts.append(f'<path d="M{LEFT + scale:.1f} {first}V{y + 4}" stroke="#222"/>')
        y += 2 * ROW
    parts.append(text(12, y - 8, "The line is the peer's speed. Longer is faster.", 'fill="#555"'))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 4}" '
            f'width="{WIDTH}" font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>",
        ]
    )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print(draw(*read_groups(sys.argv[1:])))
