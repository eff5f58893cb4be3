// Paints the part of a panel that may change, by pointer or by keyboard.

import { change, upload } from "./api.js";
import { h } from "./dom.js";
import { set, state } from "./state.js";
import { button, close, field } from "./widgets.js";

const WIDTH = 768;
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const clamp = (share) => Math.min(1, Math.max(0, share));

export function maskPainter() {
  let canvas;
  let at = [0.5, 0.5];
  let size = 10;
  let painted = false;

  function go(to, paints, from = at) {
    if (paints) {
      const pen = canvas.getContext("2d");
      Object.assign(pen, { strokeStyle: "#ff2d75", lineWidth: (size * WIDTH) / 100, lineCap: "round" });
      pen.beginPath();
      for (const [x, y] of [from, to]) pen.lineTo(x * canvas.width, y * canvas.height);
      pen.stroke();
      painted = true;
    }
    at = to;
    set();
  }

  function point({ clientX, clientY }) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  function onkeydown(event) {
    const step = KEYS[event.key] ?? (event.key === " " && [0, 0]);
    if (!step) return;
    event.preventDefault();
    go(at.map((share, axis) => clamp(share + step[axis] / 40)), event.shiftKey || event.key === " ");
  }

  function clear() {
    canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
    set(void (painted = false));
  }

  async function submit(event, panel) {
    event.preventDefault();
    const prompt = event.target.elements.prompt.value.trim() || null;
    const blob = await new Promise((resolve) => canvas.toBlob(resolve));
    if (await change(async () => ({ op: "retouch", panel: panel.number, prompt, mask: await upload(blob, "mask.png") }))) close();
  }

  return {
    canvas: () => [
      h("canvas", {
        width: WIDTH,
        height: Math.round(WIDTH / state.project.aspect),
        tabindex: 0,
        role: "application",
        "aria-label": "Mask. Arrow keys move the brush, and Shift or Space paints.",
        ref: (element) => set(void ([canvas, painted] = [element, false])),
        onpointerdown(event) {
          canvas.setPointerCapture(event.pointerId);
          go(point(event), true, point(event));
        },
        onpointermove: (event) => go(point(event), canvas.hasPointerCapture(event.pointerId)),
        onkeydown,
      }),
      h("span.brush", { style: `left: ${100 * at[0]}%; top: ${100 * at[1]}%; width: ${size}%` }),
    ],
    controls: (panel) =>
      h(
        "form.stack",
        { onsubmit: (event) => submit(event, panel) },
        h("p", null, "Paint over what should change. Every other pixel stays as it is."),
        field("Brush size", h("input", { type: "range", min: 2, max: 30, value: size, oninput: ({ target }) => (size = target.value) })),
        field("What to draw there", h("input", { name: "prompt", type: "text", placeholder: "Leave empty to erase it" })),
        h("div.row", null, h("button.primary", { disabled: !painted }, "Redraw inside the mask"), button("Clear", clear)),
      ),
  };
}
