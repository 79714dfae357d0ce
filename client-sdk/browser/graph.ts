import { addElement } from "./element.ts";

interface GraphOptions {
  label: string;
  colour: string;
  /** The scale never shrinks below this, so that noise does not look like trouble. */
  least: number;
  /** Puts zero in the middle. */
  signed?: boolean;
}

const SAMPLES = 90;
const BAR = 4;
const HEIGHT = 48;

/** Adds a labelled bar graph that scrolls to the left. Returns a function that adds a sample. */
export function addGraph(parent: HTMLElement, { label, colour, least, signed }: GraphOptions) {
  const heading = addElement(parent, "div", "display:flex;justify-content:space-between", label);
  const reading = addElement(heading, "b", `color:${colour}`);
  const canvas = addElement(parent, "canvas", "display:block;width:100%;height:24px;margin:0 0 4px;background:#fff1");
  canvas.width = SAMPLES * BAR;
  canvas.height = HEIGHT;
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const zero = signed ? HEIGHT / 2 : HEIGHT;
  const samples: number[] = [];

  return (value: number, text: string): void => {
    if (samples.unshift(value) > SAMPLES) samples.pop();
    reading.textContent = text;
    const scale = (zero - 2) / Math.max(least, ...samples.map(Math.abs));
    pen.clearRect(0, 0, canvas.width, HEIGHT);
    pen.fillStyle = colour;
    samples.forEach((sample, age) => {
      const x = canvas.width - BAR * (age + 1);
      pen.globalAlpha = 0.35;
      pen.fillRect(x, zero, BAR, -sample * scale);
      pen.globalAlpha = 1;
      pen.fillRect(x, zero - sample * scale - 2, BAR, 2);
    });
  };
}
