// Shows each step of the agent to `tdd-audit guard`, and passes on its answer.
// An error that is thrown here would deny the call, so a guard that is missing or fails allows it.

import { spawn } from "node:child_process";

const TIMEOUT_MILLISECONDS = 60_000;
const GUARD_IS_OFF = "tdd-audit is missing or too old, so its guard is off.";

/** What the guard prints for a payload. It rejects if the guard cannot be started, or fails. */
function runGuard(payload) {
  return new Promise((resolve, reject) => {
    // With the option `timeout`, a missing binary would leave a timer that keeps the agent from exiting.
    const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
    const guard = spawn("tdd-audit", ["guard"], { stdio: ["pipe", "pipe", "ignore"], signal, windowsHide: true });
    let output = "";
    guard.on("error", reject);
    guard.on("close", (status) => (status === 0 ? resolve(output) : reject(new Error(`exit status ${status}`))));
    guard.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    guard.stdin.on("error", reject).end(JSON.stringify(payload));
  });
}

let hasSaidThatGuardIsOff = false;

/**
 * The guard's answer: an `objection` to the call or the stop, and `advice` for the model. Either may be absent.
 * What is meant for the user goes to `tellUser`.
 */
async function askGuard(payload, tellUser) {
  let answer = {};
  try {
    answer = JSON.parse((await runGuard(payload)).trim() || "{}") ?? {};
  } catch {
    answer = hasSaidThatGuardIsOff ? {} : { systemMessage: GUARD_IS_OFF };
    hasSaidThatGuardIsOff = true;
  }
  if (answer.systemMessage) {
    await ignoringErrors(() => tellUser(answer.systemMessage));
  }
  const details = answer.hookSpecificOutput ?? {};
  if (details.permissionDecision === "deny") {
    return { objection: details.permissionDecisionReason };
  }
  if (answer.decision === "block") {
    return { objection: answer.reason };
  }
  return { advice: details.additionalContext };
}

async function ignoringErrors(action) {
  try {
    return await action();
  } catch {
    return undefined;
  }
}

/** Advice that was given before a call, by the call's id. The model can read it only with the call's result. */
const heldAdvice = new Map();

/** Asks about a call that is about to run. Returns why it must not, if the guard objects. */
async function beforeCall(call, tellUser) {
  const { objection, advice } = await askGuard({ ...call, hook_event_name: "PreToolUse" }, tellUser);
  if (advice) {
    heldAdvice.set(call.tool_use_id, advice);
  }
  return objection;
}

/** Reports a call's result. Returns the text to add to that result, which is mostly empty. */
async function afterCall(call, response, tellUser) {
  const earlier = heldAdvice.get(call.tool_use_id);
  heldAdvice.delete(call.tool_use_id);
  const { advice } = await askGuard({ ...call, hook_event_name: "PostToolUse", tool_response: response }, tellUser);
  return [earlier, advice].filter(Boolean).join("\n\n");
}

/** The text of a result or a message, which is a string or a list of parts. */
function textOf(content) {
  if (!Array.isArray(content)) {
    return typeof content === "string" ? content : "";
  }
  return content
    .filter((part) => part?.type === "text")
    .map((part) => part.text)
    .join("\n");
}

function withTextAdded(content, text) {
  return Array.isArray(content) ? [...content, { type: "text", text }] : `${content ?? ""}\n\n${text}`;
}

