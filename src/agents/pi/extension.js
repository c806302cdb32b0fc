function sessionOf(context) {
  return {
    agent: "pi",
    session_id: context.sessionManager.getSessionId(),
    transcript_path: context.sessionManager.getSessionFile(),
    cwd: context.cwd,
  };
}

function callOf(event, context) {
  return { ...sessionOf(context), tool_name: event.toolName, tool_input: event.input, tool_use_id: event.toolCallId };
}

function notifier(context) {
  return (message) => context.ui.notify(message, "warning");
}

export default function (pi) {
  pi.on("input", async (event, context) => {
    if (event.source !== "extension") {
      const payload = { ...sessionOf(context), hook_event_name: "UserPromptSubmit", prompt: event.text };
      await askGuard(payload, notifier(context));
    }
  });

  pi.on("tool_call", async (event, context) => {
    const reason = await ignoringErrors(() => beforeCall(callOf(event, context), notifier(context)));
    return reason ? { block: true, reason } : undefined;
  });

  pi.on("tool_result", async (event, context) => {
    const response = { output: textOf(event.content), is_error: event.isError };
    const advice = await afterCall(callOf(event, context), response, notifier(context));
    if (!advice) {
      return undefined;
    }
    return { content: withTextAdded(event.content, advice), structuredContent: event.structuredContent };
  });

  pi.on("agent_end", async (event, context) => {
    // An agent that the user interrupted, or whose model failed, is not sent back.
    const lastReply = event.messages.findLast((message) => message.role === "assistant");
    if (["aborted", "error"].includes(lastReply?.stopReason)) {
      return;
    }
    const { objection } = await askGuard({ ...sessionOf(context), hook_event_name: "Stop" }, notifier(context));
    if (objection) {
      pi.sendUserMessage(objection, { deliverAs: "followUp" });
    }
  });
}
