export { h, setText } from "../../../client-sdk/ui/dom.ts";

/** A piece of the page, which shows the lab as it is now each time that it is updated. */
export interface Part {
  element: HTMLElement;
  update(): void;
}

/** Gives a canvas a pixel for each of the screen's, and a clean pen that works in CSS pixels. */
export function clearCanvas(canvas: HTMLCanvasElement) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const pixels = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = "11px system-ui, sans-serif";
  return { pen, width, height };
}
