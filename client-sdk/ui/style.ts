/** For the lobby's shadow root. A page themes it with the `--rollroom-` variables, and all other colours derive from those. */
export const STYLE = `
:host {
  --back: var(--rollroom-background, #1b1e2e);
  --text: var(--rollroom-text, #f4f5fb);
  --accent: var(--rollroom-accent, #ffd166);
  --radius: var(--rollroom-radius, 12px);
  --tint: color-mix(in srgb, var(--text) 8%, var(--back));
  --line: color-mix(in srgb, var(--text) 20%, var(--back));
  --dim: color-mix(in srgb, var(--text) 70%, var(--back));
  position: fixed; inset: 0; z-index: 1000; pointer-events: none;
  color: var(--text); font-size: 16px; line-height: 1.35; font-family: var(--rollroom-font); text-align: start;
}
* { box-sizing: border-box; margin: 0; min-width: 0; accent-color: var(--accent); scrollbar-color: var(--line) #0000 }
[hidden], p:empty, ul:empty, ol:empty, dialog:not([open]), .standings:not(:has(li, p:not(:empty))) { display: none !important }
:focus-visible { outline: 2px solid var(--text); outline-offset: 2px }
.stage { position: absolute; inset: 0; display: flex; flex-direction: column; gap: 8px; align-items: end; padding: 12px }
.card, .pill { pointer-events: auto }
.bar { display: flex; flex: none; gap: 8px; justify-content: end; align-items: center; width: 100% }
.cover .bar { display: none }
.cover { align-items: center; justify-content: center; pointer-events: auto; background: var(--rollroom-backdrop, #0b0d16cc) }
.card {
  display: flex; flex-direction: column; gap: 16px; width: min(100%, 400px); min-height: 0; padding: 20px; overflow: auto;
  border: 1px solid var(--line); border-radius: calc(var(--radius) * 1.6); background: var(--back); box-shadow: 0 16px 48px #0006;
}
:is(.cover, .result:not(.brief)) .wide { width: min(100%, 780px) }
dialog.card { width: min(100% - 48px, 340px); margin: auto; color: inherit }
dialog::backdrop { background: #0009 }
.result > .card { position: relative; margin: auto; gap: 12px }
.result > .card > h2 { padding: 0 52px; color: var(--accent); font-size: clamp(24px, 6vmin, 36px); line-height: 1.1; text-align: center }
.result > .card > p, .series { text-align: center }
.hide { position: absolute; top: 12px; right: 12px }
ol .avatar { width: 14px; height: 14px }
.place { width: 24px; color: var(--dim); text-align: center }
.mine { outline: 2px solid var(--accent); outline-offset: -2px }
.series { margin-top: 4px; font-weight: 700 }
.result:not(.brief) ol { display: none }
@media (max-height: 480px) { ol { flex: 0 1 auto; grid-template-columns: 1fr 1fr } ol li { padding: 3px 6px } .hide { top: 6px } .result > .card { width: min(100%, 560px); padding: 12px; gap: 8px } }
.brief .body { display: none }
.aside .standings { flex: 0 1 auto; overflow: auto }
@media (orientation: portrait), (max-height: 480px) {
  .aside > .card { margin-bottom: 0; padding: 12px; gap: 8px; font-size: 14px }
  .aside .plain { display: none }
  .aside ol { grid-template-columns: 1fr 1fr }
  .aside ol li { padding: 3px 6px }
  .aside .hide { top: 6px }
}
@media (orientation: landscape) {
  .aside > .card { width: clamp(250px, 26vw, 400px); margin-right: 0 }
  .aside > .card > h2 { padding-left: 0; text-align: start }
  .aside ol { grid-template-columns: 1fr }
}
.body { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 300px), 1fr)); gap: 16px 28px; margin: -4px; padding: 4px; overflow: auto }
section, form, label, ul, ol { display: grid; gap: 8px; align-content: start; padding: 0 }
.standings, ol { flex: none; gap: 4px }
.row, li, footer { display: flex; gap: 8px; align-items: center }
.row > input, footer input, .grow { flex: 1 }
footer.row { flex-wrap: wrap }
h2 { font-size: 22px; outline: 0 !important }
h2, p, code { overflow-wrap: anywhere }
h3, label, small { color: var(--dim); font-size: 14px; font-weight: 500 }
button, input, select {
  min-height: 44px; padding: 0 14px; border: 1px solid var(--line); border-radius: var(--radius);
  background: var(--tint); color: var(--text); font: inherit; font-size: 16px;
}
input { width: 100%; background: none }
button { flex: none; font-weight: 600; cursor: pointer }
button:hover { filter: brightness(1.15) }
.primary { border-color: #0000; background: var(--accent); color: var(--rollroom-on-accent, #1b1e2e) }
.small { min-height: 36px; padding: 0 10px; background: none; font-size: 13px }
.actions { display: flex; gap: 6px; margin-left: auto }
.seats li { flex-wrap: wrap }
.seats .grow { flex-basis: 120px }
.pill, .toast { max-width: 100%; padding: 8px 14px; border: 1px solid var(--line); border-radius: 22px; background: var(--back); font-size: 14px }
.toast { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.pill:not([data-unread=""])::after { content: " " attr(data-unread); margin-left: 4px; color: var(--accent) }
.rollroom-invitation { grid-template-columns: 1fr auto; align-items: center }
code { display: block; margin-top: 8px; color: var(--accent); font: 700 min(22px, 4.6vw) ui-monospace, monospace }
canvas { width: 116px; border-radius: 8px; image-rendering: pixelated }
.choices { grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)) }
li { padding: 6px 10px; border-radius: var(--radius); background: var(--tint) }
li b { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.seats { grid-template-columns: repeat(auto-fill, minmax(min(100%, 220px), 1fr)) }
.chat, .rollroom-invitation footer, .long > :first-child { grid-column: 1 / -1 }
.long > :first-child { order: 1 }
.long .chat { grid-column: auto }
.stage:not(.cover) .chat { order: -1 }
.log { max-height: 140px; overflow: auto }
.log:empty { position: absolute }
.avatar { flex: none; width: 32px; border-radius: 50%; color: #111; font-weight: 700; line-height: 32px; text-align: center }
.offline { background: none; outline: 1px dashed var(--line); outline-offset: -1px; color: var(--dim) }
.offline .avatar { filter: grayscale(1); opacity: .5 }
.ready { color: var(--accent); font-weight: 700 }
.grade {
  flex: none; width: 19px; height: 16px; clip-path: polygon(0 80%, 100% 0, 100% 100%, 0 100%);
  background: linear-gradient(90deg, var(--dim) var(--bars), var(--line) 0); mask: repeating-linear-gradient(90deg, #000 0 4px, #0000 0 5px);
}
.busy::before { content: ""; display: inline-block; width: .7em; height: .7em; margin-right: .5em; border: 2px solid var(--accent); border-top-color: #0000; border-radius: 50% }
@media (prefers-reduced-motion: no-preference) {
  .busy::before { animation: spin 1s linear infinite }
  .arriving { animation: arrive 1.2s }
}
@keyframes arrive { 0%, 70% { opacity: 0; scale: .9; pointer-events: none } }
@keyframes spin { to { rotate: 1turn } }
`;
