// Plays a model that follows a script, and runs one agent against it: scripted_model.mjs FOLDER PORT PROGRAM ARGUMENT...
//
// FOLDER/script.json has the user's prompt, and the replies in order. Each is { text }, or a call: { tool, input }.
// FOLDER/requests.jsonl gets each request that took a reply, with the files that src/ held at that moment.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { appendFileSync, readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";

/** An agent that has not finished by then is stuck. */
const PATIENCE_MILLISECONDS = 600_000;
const LAST_WORDS = { text: "Done." };

const [folder, port, program, ...programArguments] = process.argv.slice(2);
const { prompt, replies } = JSON.parse(readFileSync(`${folder}/script.json`, "utf8"));

function event(data) {
  return `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
}

/** OpenAI's Responses API. A tool whose input is a string is a custom one, and a dot follows a namespace. */
function responses({ text, tool, input }, id) {
  let item = { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] };
  if (typeof input === "string") {
    item = { type: "custom_tool_call", call_id: id, name: tool, input };
  } else if (tool) {
    const [name, namespace] = tool.split(".").reverse();
    item = { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(input) };
  }
  return [
    event({ type: "response.created", response: { id } }),
    event({ type: "response.output_item.done", item }),
    event({ type: "response.completed", response: { id } }),
  ];
}

/** OpenAI's Chat Completions API. */
function chatCompletions({ text, tool, input }, id) {
  const call = { index: 0, id, type: "function", function: { name: tool, arguments: JSON.stringify(input) } };
  const delta = tool ? { role: "assistant", tool_calls: [call] } : { role: "assistant", content: text };
  const chunk = { id, object: "chat.completion.chunk", created: 1, model: "scripted" };
  return [
    event({ ...chunk, choices: [{ index: 0, delta, finish_reason: null }] }),
    event({ ...chunk, choices: [{ index: 0, delta: {}, finish_reason: tool ? "tool_calls" : "stop" }] }),
    "data: [DONE]\n\n",
  ];
}

/** Anthropic's Messages API. */
function messages({ text, tool, input }, id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const block = tool ? { type: "tool_use", id, name: tool, input: {} } : { type: "text", text: "" };
  const delta = tool ? { type: "input_json_delta", partial_json: JSON.stringify(input) } : { type: "text_delta", text };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage };
  return [
    event({ type: "message_start", message }),
    event({ type: "content_block_start", index: 0, content_block: block }),
    event({ type: "content_block_delta", index: 0, delta }),
    event({ type: "content_block_stop", index: 0 }),
    event({ type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage }),
    event({ type: "message_stop" }),
  ];
}

/** Google's Gemini API. */
function generateContent({ text, tool, input }, id) {
  const part = tool ? { functionCall: { id, name: tool, args: input } } : { text };
  return [event({ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] })];
}

const APIS = {
  "/responses": responses,
  "/chat/completions": chatCompletions,
  "/messages": messages,
  ":streamGenerateContent": generateContent,
};

const progress = new EventEmitter();
let requestCount = 0;

/** The next reply of the script. A request that offers no tools is a side request, such as one for a title. */
async function replyTo(body, api) {
  if (api !== responses && !body.tools?.length) {
    return LAST_WORDS;
  }
  // A subagent has not seen the prompt. It may run beside its parent, so each waits for its turn in the script.
  const isSubagent = !JSON.stringify(body).includes(prompt);
  while (replies.length > 0 && replies[0].isSubagent !== isSubagent) {
    await once(progress, "reply");
  }
  appendFileSync(`${folder}/requests.jsonl`, `${JSON.stringify({ body, sources: readdirSync("src") })}\n`);
  const reply = replies.shift() ?? LAST_WORDS;
  progress.emit("reply");
  return reply;
}

async function serve(request, response) {
  const body = Buffer.concat(await Array.fromAsync(request)).toString();
  const path = request.url.split("?")[0];
  const api = Object.entries(APIS).find(([ending]) => path.endsWith(ending))?.[1];
  if (request.method !== "POST" || !api) {
    response.writeHead(404).end();
    return;
  }
  const events = api(await replyTo(JSON.parse(body), api), `call_${++requestCount}`);
  response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
}

if (Object.keys(networkInterfaces()).join() !== "lo") {
  throw new Error("an agent is only started in a network namespace that has nothing but loopback");
}

createServer(serve).listen(Number(port), "127.0.0.1", () => {
  const options = { stdio: ["ignore", "inherit", "inherit"], timeout: PATIENCE_MILLISECONDS, killSignal: "SIGKILL" };
  spawn(program, programArguments, options).on("exit", (status, signal) => {
    if (signal) {
      console.error(`The agent ended by ${signal}, with ${replies.length} replies left. It may have been stuck.`);
    }
    process.exit(status ?? 1);
  });
});
