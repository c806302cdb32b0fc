/** The sessions of one project. A subagent has a session of its own. */
class Sessions {
  /** `lookUp` fetches what OpenCode knows of a session. */
  constructor(folder, lookUp) {
    this.folder = folder;
    this.lookUp = lookUp;
    this.parents = new Map();
    this.agentNames = new Map();
  }

  async parentOf(id) {
    if (!this.parents.has(id)) {
      const session = await ignoringErrors(() => this.lookUp(id));
      this.parents.set(id, session?.parentID);
    }
    return this.parents.get(id);
  }

  /** The fields that tell the guard who acts: the user's session, and the subagent if it is one. */
  async identify(id, agentName) {
    if (agentName) {
      this.agentNames.set(id, agentName);
    }
    let root = id;
    while (await this.parentOf(root)) {
      root = await this.parentOf(root);
    }
    return {
      agent: "opencode",
      session_id: root,
      agent_id: root === id ? undefined : id,
      agent_type: this.agentNames.get(id),
      cwd: this.folder,
    };
  }

  /** Shows the guard a prompt, unless it is a subagent's brief. */
  async reportPrompt(id, agentName, prompt, tellUser) {
    const session = await this.identify(id, agentName);
    if (prompt && !session.agent_id) {
      await askGuard({ ...session, hook_event_name: "UserPromptSubmit", prompt }, tellUser);
    }
  }

  /** Why the agent must go on, if the guard objects to its stop. A subagent's work is judged when its parent stops. */
  async objectionToStop(id, tellUser) {
    const session = await this.identify(id);
    if (session.agent_id) {
      return undefined;
    }
    return (await askGuard({ ...session, hook_event_name: "Stop" }, tellUser)).objection;
  }
}

/** The plugin for OpenCode 1. */
async function server({ client, directory }) {
  const sessions = new Sessions(directory, async (id) => (await client.session.get({ path: { id } })).data);
  /** The sessions that the user interrupted, or whose model failed. They are not sent back. */
  const halted = new Set();
  /** The model that the user chose for each session. */
  const models = new Map();

  function tellUser(message) {
    return client.tui.showToast({ body: { message, variant: "warning" } });
  }

  async function callOf({ sessionID, tool, callID }, args) {
    return { ...(await sessions.identify(sessionID)), tool_name: tool, tool_input: args, tool_use_id: callID };
  }

  async function onIdle(id) {
    const text = halted.has(id) ? undefined : await sessions.objectionToStop(id, tellUser);
    if (text) {
      const parts = [{ type: "text", text, synthetic: true }];
      const body = { agent: sessions.agentNames.get(id), model: models.get(id), parts };
      await client.session.promptAsync({ path: { id }, body });
    }
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      halted.delete(sessionID);
      models.set(sessionID, message.model);
      await sessions.reportPrompt(sessionID, message.agent, textOf(parts.filter((part) => !part.synthetic)), tellUser);
    },
    "tool.execute.before": async (input, { args }) => {
      const reason = await beforeCall(await callOf(input, args), tellUser);
      if (reason) {
        throw new Error(reason);
      }
    },
    "tool.execute.after": async (input, result) => {
      // The result of an MCP tool has `content` in place of `output`.
      const field = result?.content ? "content" : "output";
      const response = { output: textOf(result?.[field]), exit: result?.metadata?.exit };
      const advice = await afterCall(await callOf(input, input.args), response, tellUser);
      if (advice && result) {
        result[field] = withTextAdded(result[field], advice);
      }
    },
    event: async ({ event }) => {
      if (event.type === "session.error") {
        halted.add(event.properties.sessionID);
      } else if (event.type === "session.idle") {
        await ignoringErrors(() => onIdle(event.properties.sessionID));
      }
    },
  };
}

/** The plugin for OpenCode 2. */
async function setup(context) {
  // Late releases of OpenCode 1 call this too, with no hooks for tools.
  if (!context.tool?.hook) {
    return;
  }
  const sessions = new Sessions(context.location.directory, (sessionID) => context.session.get({ sessionID }));
  // This part of a plugin cannot show the user anything.
  const tellUser = console.warn;

  async function callOf({ sessionID, agent, tool, input, id }) {
    return { ...(await sessions.identify(sessionID, agent)), tool_name: tool, tool_input: input, tool_use_id: id };
  }

  await context.tool.hook("execute.before", async (event) => {
    const reason = await beforeCall(await callOf(event), tellUser);
    if (reason) {
      throw new Error(reason);
    }
  });

  await context.tool.hook("execute.after", async (event) => {
    const { result, error } = event;
    const response = result
      ? { output: textOf(result.content), exit: result.metadata?.exit }
      : { output: error?.message ?? "", is_error: true };
    const advice = await afterCall(await callOf(event), response, tellUser);
    if (advice && result) {
      result.content = withTextAdded(result.content, advice);
    }
  });

  await context.session.hook("prompt", async ({ sessionID, prompt }) => {
    await sessions.reportPrompt(sessionID, undefined, prompt.text, tellUser);
  });

  await context.session.hook("experimental.idle", async ({ sessionID }) => {
    const text = await sessions.objectionToStop(sessionID, tellUser);
    if (text) {
      await ignoringErrors(() => context.session.synthetic({ sessionID, text }));
    }
  });
}

export default { id: "tdd-audit", server, setup };
