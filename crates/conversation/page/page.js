// The page's state: its connection, who has the microphone, and the turns.

/**
 * @typedef {"idle" | "command" | "dictate" | "converse"} Mode
 * @typedef {"person" | "omatron"} Speaker
 * @typedef {{ event: "call", phase: string, muted: boolean, phone: boolean }} Call
 * @typedef {{ event: "done", heard?: string, reply?: string, error?: string, dictated?: string }} Done
 * @typedef {Call | Done
 *   | { event: "caption", speaker: Speaker, text: string, done: boolean }
 *   | { event: "microphone", yours: boolean }
 *   | { event: "trouble", text: string }
 *   | { event: "hush" | "levels" }} Message
 */

const { Sound } = /** @type {typeof import("./sound.js")} */ (await import(`./sound.js${location.search}`));

const TURNS_KEPT = 200;
// The end of the last word is still on its way when the finger lifts.
const TAIL_MS = 200;
const LISTENING = { command: "Listening", dictate: "Dictating", converse: "In conversation" };

/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const field = /** @type {HTMLTextAreaElement} */ (element("text"));

/** @type {WebSocket} */
let socket;
/** @type {InstanceType<typeof Sound> | undefined} */
let sound;
/** @type {Mode} */
let mode = "idle";
/** @type {Call | undefined} */
let call;
/** @type {Partial<Record<Speaker, HTMLElement>>} */
let openTurns = {};
let hasMicrophone = false;
let waiting = 0;
let failures = 0;

/** @returns {string} */
function describe() {
  if (!call) return failures > 4 ? "No connection. The link may have ended" : "Connecting";
  if (call.phase === "connecting" || call.phase === "reconnecting") return "Calling";
  if (mode !== "idle") return hasMicrophone ? LISTENING[mode] : "Opening the microphone";
  if (waiting > 0) return "Working";
  if (call.phase === "off") return "Ready";
  return call.muted ? "Muted" : `Talking ${call.phone ? "in another browser" : "at the desk"}`;
}

function render() {
  const inCall = call !== undefined && call.phase !== "off";
  document.body.dataset.mode = mode;
  element("status").textContent = describe();
  element("controls").toggleAttribute("disabled", !call);
  element("hang-up").hidden = !inCall;
  element("dictate-label").textContent = mode === "dictate" ? "Finish" : "Dictate";
  const join = call?.muted ? "Unmute" : "Take over";
  element("converse-label").textContent = mode === "converse" ? "Mute" : inCall ? join : "Converse";
  field.style.height = "auto";
  field.style.height = `${field.scrollHeight + 2}px`;
}

/**
 * @param {Speaker | "trouble"} kind
 * @param {string} text
 * @param {HTMLElement} [earlier] A turn that this one replaces.
 * @returns {HTMLElement}
 */
function show(kind, text, earlier) {
  const turns = element("turns");
  const turn = earlier ?? turns.appendChild(document.createElement("p"));
  document.getElementById("hint")?.remove();
  if (turns.childElementCount > TURNS_KEPT) turns.firstElementChild?.remove();
  turn.className = kind;
  turn.textContent = text;
  turns.scrollTop = turns.scrollHeight;
  return turn;
}

/** @param {number} peak From 0 to 1. */
function meter(peak) {
  const percent = Math.max(0, 100 + 40 * Math.log10(peak));
  element("level").style.width = `${percent}%`;
  element("meter").ariaValueNow = percent.toFixed(0);
}

/** @param {Int16Array<ArrayBuffer> | { do: string, text?: string }} message */
function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(message instanceof Int16Array ? message : JSON.stringify(message));
}

/** @param {Exclude<Mode, "idle">} wanted */
async function listen(wanted) {
  if (mode !== "idle") release();
  mode = wanted;
  render();
  try {
    sound ??= new Sound();
    const isOpen = await sound.open((piece) => {
      meter(piece.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0) / 32768);
      send(piece);
    });
    if (isOpen) send({ do: wanted });
  } catch (error) {
    show("trouble", `The microphone did not open. Allow it for this page. (${error})`);
    closeMicrophone();
  }
}

function closeMicrophone() {
  sound?.close();
  mode = "idle";
  hasMicrophone = false;
  meter(0);
  render();
}

function release() {
  if (hasMicrophone && mode !== "converse") waiting += 1;
  send({ do: hasMicrophone ? "release" : "discard" });
  closeMicrophone();
}

/** @param {Done} done */
function finish({ heard, reply, error, dictated }) {
  waiting = Math.max(0, waiting - 1);
  if (heard) show("person", heard);
  if (reply) show("omatron", reply);
  if (error) show("trouble", error);
  if (dictated) field.value = `${field.value.trimEnd()} ${dictated}`.trim();
}

/** @param {Message} message */
function receive(message) {
  switch (message.event) {
    case "levels":
      return;
    case "hush":
      return sound?.hush();
    case "call":
      call = message;
      if (call.phase === "off") openTurns = {};
      break;
    case "caption": {
      const turn = show(message.speaker, message.text, openTurns[message.speaker]);
      openTurns[message.speaker] = message.done ? undefined : turn;
      break;
    }
    case "microphone":
      if (hasMicrophone && !message.yours) closeMicrophone();
      hasMicrophone = message.yours && mode !== "idle";
      break;
    case "trouble":
      show("trouble", message.text);
      if (mode === "converse" && call?.phase === "off") closeMicrophone();
      break;
    case "done":
      finish(message);
      break;
  }
  render();
}

// A new connection has no microphone until the person asks for it again.
function connect() {
  socket = new WebSocket(`wss://${location.host}/socket${location.search}`);
  socket.binaryType = "arraybuffer";
  socket.addEventListener("open", () => (failures = 0));
  socket.addEventListener("message", ({ data }) => (typeof data === "string" ? receive(JSON.parse(data)) : sound?.play(data)));
  socket.addEventListener("close", ({ reason }) => {
    if (reason) show("trouble", reason);
    call = undefined;
    waiting = 0;
    closeMicrophone();
    setTimeout(connect, Math.min(10000, 250 * 2 ** failures++));
  });
}

function letGo() {
  const opening = sound?.openings;
  setTimeout(() => mode === "command" && opening === sound?.openings && release(), TAIL_MS);
}

function abandon() {
  send({ do: "discard" });
  closeMicrophone();
}

const hold = element("hold");
hold.addEventListener("pointerdown", (event) => {
  hold.setPointerCapture(event.pointerId);
  void listen("command");
});
hold.addEventListener("keydown", (event) => event.key === " " && !event.repeat && listen("command"));
hold.addEventListener("pointerup", letGo);
hold.addEventListener("keyup", letGo);
hold.addEventListener("pointercancel", abandon);
hold.addEventListener("contextmenu", (event) => event.preventDefault());
for (const id of /** @type {const} */ (["dictate", "converse"])) {
  element(id).addEventListener("click", () => (mode === id ? release() : listen(id)));
}
element("hang-up").addEventListener("click", () => send({ do: "hang_up" }));
element("request").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!field.value.trim()) return;
  send({ do: "say", text: field.value });
  field.value = "";
  waiting += 1;
  render();
});
field.addEventListener("input", render);
field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  field.form?.requestSubmit();
});

connect();

export {};
