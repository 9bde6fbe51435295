// Drives the desktop with the official TypeScript client, and prints the protocol's version.
import assert from "node:assert";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const client = new Client({ name: "typescript", version: "1" });
await client.connect(new StdioClientTransport({ command: "omatronctl", args: ["mcp"] }));

async function call(tool, parameters) {
  const result = await client.callTool({ name: `desktop_${tool}`, arguments: parameters });
  assert(!result.isError, JSON.stringify(result));
  return result.content;
}

assert((await client.listTools()).tools.some((tool) => tool.name === "desktop_steps"));
const steps = [
  { tool: "desktop_key", arguments: { window: "form", keys: ["ctrl+a"] } },
  { tool: "desktop_type", arguments: { window: "form", text: "Zoë from TypeScript" } },
  { tool: "desktop_wait_for", arguments: { window: "form", text: "from TypeScript" } },
  { tool: "desktop_click_named", arguments: { window: "form", name: "Greet" } },
];
await call("click_named", { window: "form", name: "Name" });
const look = (await call("steps", { steps, look: "screenshot" })).at(-1);
assert.equal(Buffer.from(look.data, "base64").toString("latin1", 1, 4), "PNG");

await call("browser_open", { url: "http://localhost:8000/login" });
const page = (await call("browser_read", { interactive_only: true }))[0].text;
const ref = (name) => Number(page.match(`\\[(\\d+)\\] textbox "${name}"`)[1]);
await call("browser_type", { ref: ref("User"), text: "typescript" });
const sent = await call("browser_type_secret", { ref: ref("Password"), name: "site", submit: true });
assert.match(sent[0].text, /Signed in/);
console.log(client.getNegotiatedProtocolVersion());
await client.close();
