// Gives a Pi session a voice: /talk starts or ends an Omatron call that the session owns.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionAPI, ExtensionContext, MessageEndEvent } from "@earendil-works/pi-coding-agent";

type Incoming =
  | { type: "state"; phase: string; muted: boolean }
  | { type: "request" | "error" | "turn"; text: string };

type Outgoing =
  | { type: "context"; text: string; instructions?: string }
  | { type: "progress" | "result"; text: string }
  | { type: "mute"; muted: boolean };

const INSTRUCTIONS = join(".pi", "REALTIME-SYSTEM-PROMPT.md");
const RECENT_ENTRIES = 20;
const LONGEST_ENTRY = 700;
const LONGEST_NEWS = 6000;

/** Its words, without reasoning and tool calls. */
function wordsOf(message: MessageEndEvent["message"]): string {
  if (message.role !== "user" && message.role !== "assistant") return "";
  if (typeof message.content === "string") return message.content;
  return message.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

function contextOf(context: ExtensionContext): string {
  const lines = context.sessionManager.getBranch().flatMap((entry) => {
    if (entry.type === "compaction" || entry.type === "branch_summary") return [`summary: ${entry.summary}`];
    if (entry.type !== "message") return [];
    const words = wordsOf(entry.message);
    return words ? [`${entry.message.role}: ${words}`] : [];
  });
  const recent = lines.slice(-RECENT_ENTRIES).map((line) => line.slice(0, LONGEST_ENTRY).toWellFormed());
  return [`The project is ${context.cwd}.`, ...recent].join("\n");
}

/** A project that Pi does not trust does not get to instruct the voice either. */
function instructionsOf(context: ExtensionContext): string {
  const file = join(context.cwd, INSTRUCTIONS);
  return context.isProjectTrusted() && existsSync(file) ? readFileSync(file, "utf8") : "";
}

export default function omatron(pi: ExtensionAPI): void {
  let call: ChildProcessWithoutNullStreams | undefined;
  let muted = false;
  let answer = "";

  function send(line: Outgoing): void {
    call?.stdin.write(`${JSON.stringify(line)}\n`);
  }

  function tell(type: "progress" | "result", text: string): void {
    send({ type, text: text.slice(0, LONGEST_NEWS).toWellFormed() });
  }

  function receive(line: Incoming, context: ExtensionContext): void {
    if (line.type === "request") {
      pi.sendUserMessage(line.text, context.isIdle() ? undefined : { deliverAs: "steer" });
    } else if (line.type === "state") {
      muted = line.muted;
      context.ui.setStatus("omatron", `voice: ${muted ? "muted" : line.phase}`);
    } else if (line.type === "error") {
      context.ui.notify(line.text, "warning");
    }
  }

  function start(context: ExtensionContext): void {
    const opening: Outgoing = { type: "context", text: contextOf(context), instructions: instructionsOf(context) };
    const child = (call = spawn("omatronctl", ["talk", "--attach"]));
    let [unfinished, complaint] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      // Node's own line reader would also split at U+2028, which JSON allows inside a string.
      const lines = (unfinished + chunk).split("\n");
      unfinished = lines.pop() ?? "";
      if (call === child) for (const line of lines) receive(JSON.parse(line), context);
    });
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => (complaint += chunk));
    child.on("error", (error) => (complaint = `Cannot run omatronctl: ${error.message}`));
    // A write to a call that has just ended fails, and "close" says why it ended.
    child.stdin.on("error", () => undefined);
    child.on("close", () => {
      if (call !== child) return;
      stop(context);
      if (complaint) context.ui.notify(complaint.trim(), "error");
    });
    send(opening);
  }

  function stop(context: ExtensionContext): void {
    call?.stdin.end();
    call = undefined;
    context.ui.setStatus("omatron", undefined);
  }

  pi.registerCommand("talk", {
    description: "Start or end a spoken conversation with this session; /talk mute mutes or unmutes it",
    handler: async (argument, context) => {
      const verb = argument.trim();
      if (verb === "mute" && call) send({ type: "mute", muted: !muted });
      else if (verb !== "") context.ui.notify("Use /talk, and during a call /talk mute.", "warning");
      else if (call) stop(context);
      else start(context);
    },
  });

  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    answer = message.errorMessage ?? wordsOf(message);
    const tool = message.content.find((block) => block.type === "toolCall");
    if (tool) tell("progress", answer || `Using ${tool.name}.`);
  });
  pi.on("agent_settled", ({ aborted }) => tell("result", aborted ? "The work was stopped." : answer || "Done."));
  pi.on("session_compact", (_event, context) => send({ type: "context", text: contextOf(context) }));
  pi.on("session_tree", (_event, context) => send({ type: "context", text: contextOf(context) }));
  pi.on("session_shutdown", (_event, context) => stop(context));
}
