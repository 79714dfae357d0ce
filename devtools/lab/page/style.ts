export const COLOURS = {
  text: "#fff6e3",
  muted: "#b9aedb",
  grid: "#ffffff1c",
  marker: "#ffcf5c90",
  sides: ["#ff5468", "#3cc4ff"],
  confirmed: "#2f9e77",
  predicted: "#ffcf5c",
  replayed: "#d98bff",
};

/** For a shadow root. It takes the page's font and nothing else, and lays itself out by its own width. */
export const styleSheet = (): string => `
:host { display: block; container-type: inline-size; color-scheme: dark }
* { box-sizing: border-box; margin: 0; min-width: 0 }
.lab {
  display: grid; grid-template-columns: minmax(0, 1fr) 264px; gap: 12px; padding: 14px; border-radius: 18px;
  background: #150d2a; color: ${COLOURS.text}; accent-color: ${COLOURS.predicted};
  font-size: 14px; line-height: 1.4; font-variant-numeric: tabular-nums;
}
.bench, .dials, .group, .transport { display: grid; gap: 12px }
.bench { display: flex; flex-direction: column }
.graphs { flex: 1 }
.card { padding: 12px 14px; border: 1px solid #ffffff14; border-radius: 12px; background: #221745 }
.side-0 { --side: ${COLOURS.sides[0]} }
.side-1 { --side: ${COLOURS.sides[1]} }
canvas { display: block; width: 100% }

button {
  min-height: 36px; padding: 0 12px; border: 1px solid #4a3a80; border-radius: 9px; background: #34265f;
  color: inherit; font: inherit; font-weight: 700; cursor: pointer; touch-action: manipulation;
}
button:hover:enabled { filter: brightness(1.15) }
button:disabled, .toggle:has(:disabled) { opacity: 0.45; cursor: default }
button.primary, button[aria-pressed="true"] { border-color: transparent; background: ${COLOURS.predicted}; color: #1a1030 }
button.primary { width: 72px }
:focus-visible { outline: 2px solid ${COLOURS.text}; outline-offset: 2px }
.row { display: flex; flex-wrap: wrap; gap: 6px }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 6px }
.pair button { padding: 0 4px }

.intro { grid-column: 1 / -1 }
.presets { display: grid; grid-template-columns: repeat(7, auto); gap: 6px }
.presets button { display: flex; gap: 8px; align-items: center; min-height: 44px; line-height: 1.15; text-align: left }
.presets b { flex: none; font-size: 18px; font-style: italic; font-weight: 900; opacity: 0.55 }
.story { min-height: calc(2.8em + 12px); padding: 12px 4px 0; font-size: 16px }

.screens { position: relative; display: grid; grid-template-columns: 1fr 1fr; gap: 12px }
.screen { display: grid; grid-template-rows: 1fr auto; overflow: hidden; border-radius: 12px; background: #221745 }
.screen figcaption { display: flex; gap: 10px; align-items: center; min-height: 34px }
.screen figcaption b {
  display: grid; flex: none; place-items: center; align-self: stretch; width: 38px;
  background: var(--side); color: #1a1030; font-size: 18px; font-style: italic; font-weight: 900;
}
.facts { padding: 2px 8px 2px 0; color: ${COLOURS.muted}; font-size: 12.5px; line-height: 1.2 }
.glass { position: relative; aspect-ratio: 16 / 10; background: #000 }
.glass canvas { position: absolute; height: 100%; object-fit: contain }
pre, code { font: 13px/1.45 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere }
.thrown { position: absolute; inset: 0; padding: 12px; overflow: auto; background: #300a16e8; color: #ffc2c9 }
.thrown:empty { display: none }
.desync { border-color: ${COLOURS.sides[0]} }
.desync pre { margin: 6px 0; color: ${COLOURS.predicted} }
.desync .row { gap: 6px 14px; align-items: center; color: ${COLOURS.muted} }
.desync a { color: ${COLOURS.sides[1]} }
.desync button { margin-left: auto }
.glass[data-mode="asleep"] canvas { filter: grayscale(1) brightness(0.45) }
.glass[data-mode="inspected"]::after {
  content: ""; position: absolute; inset: 0; border: 3px solid ${COLOURS.replayed}; border-radius: 0 0 12px 12px;
}
.badge {
  position: absolute; bottom: 12px; left: 50%; translate: -50%; padding: 3px 10px; border-radius: 99px;
  background: ${COLOURS.replayed}; color: #1a1030; font-weight: 700; white-space: nowrap;
}
.badge:empty { display: none }
[data-mode="desynced"] .badge { background: ${COLOURS.sides[0]} }
[data-mode="asleep"] .badge { bottom: 50%; translate: -50% 50%; background: ${COLOURS.text}; font-size: 18px }

.transport { grid-template-columns: auto 1fr; align-items: center }
.caption { display: grid; align-items: center; min-height: 4.2em; color: ${COLOURS.muted}; font-size: 13px }
.caption.news { color: ${COLOURS.predicted} }
.strips canvas { height: 120px }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin-top: 8px; color: ${COLOURS.muted}; font-size: 12.5px }
.legend span::before {
  content: ""; display: inline-block; box-sizing: border-box; width: 10px; height: 10px; margin-right: 6px;
  background: var(--key);
}
.confirmed { --key: ${COLOURS.confirmed} }
.predicted { --key: ${COLOURS.predicted} }
.replayed { --key: ${COLOURS.replayed} }
.sent::before { border: 1px solid }

.graphs { display: grid; grid-template-columns: repeat(4, 1fr); gap: 12px }
.graph { display: grid; grid-template-rows: auto minmax(84px, 1fr); gap: 6px; padding: 10px }
.graph canvas { height: 100%; contain: size }
.graph figcaption { display: flex; gap: 7px; font-size: 13px; white-space: nowrap }
.graph span { flex: 1; overflow: hidden; color: ${COLOURS.muted}; text-overflow: ellipsis }
.graph b { flex: none; color: var(--side) }

.group { gap: 8px; align-content: start }
h3 { color: ${COLOURS.muted}; font-size: 11px; letter-spacing: 0.1em; text-transform: uppercase }
.slider, .toggle { display: grid; grid-template-columns: 1fr auto; align-items: center; cursor: pointer }
.slider input { grid-column: 1 / -1; height: 22px; cursor: inherit }
.toggle input {
  width: 36px; height: 20px; border-radius: 10px; appearance: none; cursor: inherit;
  background: radial-gradient(circle, ${COLOURS.text} 7px, #0000 7.5px) left / 20px no-repeat #4a3a80;
}
.toggle input:checked { background-color: ${COLOURS.confirmed}; background-position: right }

/* On a laptop the whole bench is in view, so the screens take what height is left. */
@container (width >= 1040px) {
  .lab { grid-template-rows: auto 1fr }
  .intro { grid-column: 1 }
  .dials { grid-area: 1 / 2 / 3; align-content: start }
  .presets button { padding: 0 8px; font-size: 13px }
  .story { padding-top: 8px; font-size: 14px }
  .glass { width: 100%; max-height: max(180px, 100vh - 584px) }
  .bench .card:has(.transport) { padding-block: 6px 10px }
  .graph { grid-template-rows: auto minmax(70px, 1fr) }
}
/* A small laptop has room for the screens and the graphs, with the timeline below the fold. */
@media (height < 780px) {
  @container (width >= 1040px) {
    .glass { max-height: max(160px, 100vh - 400px) }
    .graphs { flex: none }
    .bench .card:has(.transport) { order: 1 }
  }
}
/* Here the dials are far below the screens, so the screens stay in view. Someone who plays needs them larger. */
@container (width < 1040px) {
  .lab { display: flex; flex-direction: column }
  .bench { display: contents }
  .screens:not(.played) { position: sticky; top: 0; z-index: 1; margin-block: -6px; padding-block: 6px; background: #150d2a }
  .screens:not(.played) .glass { width: 100%; max-height: 32vh }
  button, input { scroll-margin-top: calc(32vh + 70px) }
  .presets { grid-template-columns: repeat(3, 1fr) }
  .dials { grid-template-columns: 1fr 1fr }
  .group:nth-child(2) { grid-row: span 2; align-content: space-between }
  .transport { grid-template-columns: 1fr; gap: 4px }
  .caption { min-height: 2.8em }
}
@container (width < 700px) {
  .lab { padding: 10px }
  .presets, .graphs { grid-template-columns: 1fr 1fr; gap: 6px }
  .presets button { padding: 0 8px; font-size: 13px }
  .played, .dials { grid-template-columns: 1fr }
  .screens { gap: 6px }
  .glass { aspect-ratio: 4 / 3 }
  .played .glass { aspect-ratio: 16 / 9 }
  .screen figcaption { gap: 6px; min-height: 44px }
  .screen figcaption b { width: 24px }
  .facts, .badge { font-size: 11px }
  .story { font-size: 14px }
  .row button { flex: 1 1 28%; min-width: max-content; padding: 0 4px; white-space: nowrap }
  .row button:nth-child(n + 4) { flex-basis: 45% }
  .caption { min-height: 4.2em }
  .graph figcaption { gap: 5px; font-size: 12px }
}
@media (orientation: landscape) and (height < 480px) {
  .screens { grid-template-columns: 1fr 1fr }
}
@media (pointer: coarse) {
  button { min-height: 44px }
  .toggle, .slider input { min-height: 34px }
}
`;
