// The tool that runs a script, in both generations.
const EXECUTE = "execute";
// What is left whole of a result, unless its tool has cut it to size itself.
const MAX_BYTES = 50 * 1024;
const MAX_LINES = 2000;
const HELD = "rulecue held this call";

const fits = (text) => Buffer.byteLength(text) <= MAX_BYTES && text.split("\n").length <= MAX_LINES;

// How many characters surely fit after this text. One takes three bytes at most, and a rule's lines average over eight.
function roomAfter(text) {
  const room = Math.min((MAX_BYTES - Buffer.byteLength(text)) / 3, (MAX_LINES - text.split("\n").length) * 8);
  return Math.max(0, Math.floor(room) - 2);
}

const instructionsIn = (system) => [...system.matchAll(/^Instructions from: (.+)$/gm)].map(([, path]) => path);

// OpenCode 1 calls this.
async function server(context) {
  const rules = relay("opencode", (message, isWarning) => {
    context.client.tui.showToast({ body: { message, variant: isWarning ? "warning" : "info" } }).catch(() => {});
  });
  const placeOf = (session) => ({ session, cwd: context.directory });
  const reported = new Set();
  // By session: the model's latest message, until the session is idle.
  const replies = new Map();

  const callOf = (input, args) => ({
    ...placeOf(input.sessionID),
    tool: input.tool,
    call: input.callID,
    args,
    // A script's call has the script's id and a number.
    script: input.callID?.match(/^(.+)\/\d+$/)?.[1],
  });

  // The calls among these parts whose results were pruned, each reported once.
  function pruned(parts) {
    const fresh = parts.filter((part) => part?.state?.time?.compacted && !reported.has(part.id ?? part.callID));
    for (const part of fresh) reported.add(part.id ?? part.callID);
    return fresh.map((part) => part.callID);
  }

  async function onIdle(id) {
    const reply = replies.get(id);
    replies.delete(id);
    // An interrupted reply has an error, or is not finished.
    if (reply?.finish !== "stop" || reply.error) return;
    // `opencode run` exits now, so the model would never get the text.
    const text = !process.argv.includes("run") && rules.stopped(placeOf(id));
    if (!text) return;
    const { agent, providerID, modelID, variant } = reply;
    const body = { agent, model: { providerID, modelID }, variant, parts: [{ type: "text", text }] };
    await context.client.session.promptAsync({ path: { id }, body });
  }

  const before = guarded((input, output) => rules.before(callOf(input, output.args)));

  return {
    "tool.execute.before": async (input, output) => {
      const denial = await before(input, output);
      if (denial) throw new Error(denial);
    },
    "tool.execute.after": guarded(async (input, output) => {
      const call = callOf(input, input.args);
      if (Array.isArray(output.content)) {
        // An MCP server's result, which the host has yet to cut to size.
        const text = await rules.after({ ...call, room: roomAfter(textOf(output.content)) });
        if (text) output.content.push({ type: "text", text });
      } else if (typeof output.output === "string") {
        const text = await (call.tool === EXECUTE
          ? rules.afterScript(call.session, call.call)
          : rules.after({ ...call, output: output.output }));
        if (text) output.output += "\n\n" + text;
      }
    }),
    "chat.message": guarded(async (input, output) => {
      if (textOf(output?.parts ?? []).startsWith(SENT_BACK)) return;
      await rules.prompted(placeOf(input.sessionID), { prompt: String(Date.now()) });
    }),
    "experimental.chat.system.transform": guarded((input, output) => {
      const instructions = instructionsIn(output.system.join("\n"));
      // The request for a title has none.
      if (instructions.length > 0) rules.note(input.sessionID, { instructions });
    }),
    "experimental.chat.messages.transform": guarded(async (_, { messages }) => {
      const dropped = pruned(messages.flatMap((message) => message.parts ?? []));
      await rules.mark("boundary", { ...placeOf(messages[0].info.sessionID), dropped });
    }),
    event: guarded(async ({ event: { type, properties } }) => {
      if (type === "session.compacted" || type === "message.removed") {
        await rules.mark("reset", placeOf(properties.sessionID));
      } else if (type === "session.created") {
        rules.created(properties.info.id, properties.info.parentID);
      } else if (type === "message.updated" && properties.info.role === "assistant") {
        replies.set(properties.info.sessionID, properties.info);
      } else if (type === "session.idle") {
        await onIdle(properties.sessionID);
      } else if (type === "message.part.updated") {
        const dropped = pruned([properties.part]);
        const place = placeOf(properties.part.sessionID ?? properties.sessionID);
        if (dropped.length > 0) await rules.mark("reset", { ...place, dropped });
      }
    }),
    dispose: async () => rules.close(),
  };
}

const partsOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

const withMetadata = (result, more) => ({ ...result, metadata: { ...result.metadata, ...more } });

// OpenCode 2 gives the model an error as JSON, in which a rule's line ends, quotes and backslashes are escaped.
function withPlainHolds(message) {
  const holdIn = (part) => {
    const text = part.type === "tool-result" && part.result?.type === "error" && part.result.value?.error?.message;
    return typeof text === "string" && text.startsWith(HELD) && text;
  };
  if (!Array.isArray(message.content) || !message.content.some(holdIn)) return message;
  const plain = (part) => (holdIn(part) ? { ...part, result: { ...part.result, value: holdIn(part) } } : part);
  return { ...message, content: message.content.map(plain) };
}

// OpenCode 2 calls this.
async function setup(context) {
  // By session: what the user has yet to be shown.
  const notices = new Map();
  const rules = relay("opencode", (text, isWarning, { session }) => {
    const earlier = notices.get(session);
    if (earlier) notices.set(session, { text: `${earlier.text}\n${text}`, isWarning: earlier.isWarning || isWarning });
    else notices.set(session, { text, isWarning });
  });
  const placeOf = (session) => ({ session, cwd: context.location.directory, generation: 2 });
  // A script's calls all have the script's own id.
  const running = new Set();
  let nested = 0;

  function callOf(event) {
    const call = { ...placeOf(event.sessionID), tool: event.tool, call: event.id, args: event.input };
    const isNested = event.tool !== EXECUTE && running.has(`${event.sessionID} ${event.id}`);
    return isNested ? { ...call, call: `${event.id}/${++nested}`, script: event.id } : call;
  }

  const before = guarded((event) => {
    if (event.tool === EXECUTE) running.add(`${event.sessionID} ${event.id}`);
    return rules.before(callOf(event));
  });

  async function after(event) {
    const call = callOf(event);
    if (event.tool === EXECUTE) running.delete(`${event.sessionID} ${event.id}`);
    // A failed call has no result to add to, and its rules stay pending.
    if (event.status !== "completed") return;
    const output = textOf(partsOf(event.result));
    const text = await (call.tool === EXECUTE
      ? rules.afterScript(call.session, call.call)
      : rules.after({ ...call, output }));
    if (text) event.result = await withRules(event.result, text, call.session);
    if (!call.script && notices.has(call.session)) {
      // Where tui.js looks.
      event.result = withMetadata(event.result, { rulecue: notices.get(call.session) });
      notices.delete(call.session);
    }
  }

  async function withRules(result, text, sessionID) {
    // The host cuts the end off a long result, unless its metadata says that this has been seen to.
    const truncated = result.metadata?.truncated;
    if (truncated === undefined && !fits(textOf(partsOf(result)))) {
      await context.session.synthetic({ sessionID, text, description: "Rules from rulecue", resume: false });
      return result;
    }
    const content = [...partsOf(result), { type: "text", text }];
    return withMetadata({ ...result, content }, { truncated: truncated ?? false });
  }

  async function beforeRequest(event) {
    await rules.mark("boundary", placeOf(event.sessionID));
    rules.note(event.sessionID, { instructions: instructionsIn(textOf(event.system)) });
    event.messages = event.messages.map(withPlainHolds);
  }

  async function onEvent({ type, data }) {
    const { sessionID } = data;
    if (type === "session.revert.committed") {
      await rules.mark("reset", placeOf(sessionID));
    } else if (type === "session.created") {
      rules.created(sessionID, data.parentID);
    } else if (type === "session.execution.succeeded") {
      const text = rules.stopped(placeOf(sessionID));
      if (text) await context.session.synthetic({ sessionID, text, description: "Sent back by rulecue", resume: true });
    }
  }

  async function watchEvents() {
    for await (const event of context.event.subscribe()) await guarded(onEvent)(event);
  }

  await context.tool.hook("execute.before", async (event) => {
    const denial = await before(event);
    if (denial) throw new Error(denial);
  });
  await context.tool.hook("execute.after", guarded(after));
  await context.session.hook("context", guarded(beforeRequest));
  const prompted = (event) => rules.prompted(placeOf(event.sessionID), { prompt: event.messageID });
  await context.session.hook("prompt", guarded(prompted));
  await context.session.hook("compaction", guarded((event) => rules.mark("reset", placeOf(event.sessionID))));
  guarded(watchEvents)();
  return rules.close;
}

// OpenCode 2 reports a failure when the user's copy and a project's have the same id.
const id = import.meta.url.includes("/opencode/plugins/") ? "rulecue.user" : "rulecue";

export default { id, server, setup };
