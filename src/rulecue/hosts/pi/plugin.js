// Before 1.11, Pi's file tools drop a leading `@` from a path. Every release answers to the package's first name.
async function dropsAtSign() {
  const { VERSION } = await import("@mariozechner/pi-coding-agent");
  return VERSION.localeCompare("1.11", "en", { numeric: true }) < 0;
}

export default function rulecue(pi) {
  let ui;
  const rules = relay("pi", (notice, isWarning) => ui.notify(notice, isWarning ? "warning" : "info"));

  // Pi's screen shows all of a denial. So there a call is denied with the first line alone, and the rules are put in
  // its result once that has been drawn.
  const fullDenials = new Map();

  function shortened(denial, call) {
    if (!process.stdout.isTTY || call.script) return denial;
    const [firstLine] = denial.split("\n");
    fullDenials.set(`${call.call} ${firstLine}`, denial);
    return firstLine;
  }

  function restored(message) {
    const text = message.role === "toolResult" && fullDenials.get(`${message.toolCallId} ${textOf(message.content)}`);
    return text ? { ...message, content: [{ type: "text", text }] } : message;
  }

  function on(name, hook) {
    const withPlace = (event, context) => {
      ui = context.ui;
      return hook(event, { session: context.sessionManager.getSessionId(), cwd: context.cwd });
    };
    pi.on(name, guarded(withPlace));
  }

  const callOf = async (event, place) => ({
    ...place,
    drops_at_sign: String(event.input?.path).startsWith("@") ? await guarded(dropsAtSign)() : undefined,
    tool: event.toolName,
    call: event.toolCallId,
    args: event.input,
    // A nested call's id is its parent's and a number, at any depth. Only the outermost result reaches the model.
    script: event.parentToolCallId?.replace(/(\/\d+)+$/, ""),
  });

  on("before_agent_start", async (event, place) => {
    const instructions = event.systemPromptOptions?.contextFiles?.map((file) => file.path);
    await rules.prompted(place, { prompt: String(Date.now()), instructions });
  });
  on("tool_call", async (event, place) => {
    const call = await callOf(event, place);
    const denial = await rules.before(call);
    if (denial) return { block: true, reason: shortened(denial, call) };
  });
  on("tool_result", async (event, place) => {
    const call = { ...(await callOf(event, place)), failed: event.isError, output: textOf(event.content) };
    const texts = [await rules.afterScript(place.session, call.call), await rules.after(call)].filter(Boolean);
    if (texts.length > 0) return { content: [...event.content, { type: "text", text: texts.join("\n\n") }] };
  });
  on("message_end", ({ message }) => {
    if (restored(message) !== message) return { message: restored(message) };
  });
  on("context", async (event, place) => {
    await rules.mark("boundary", place);
    // Some releases do not wait for the hook above, or take no message from it.
    if (fullDenials.size > 0) return { messages: event.messages.map(restored) };
  });
  on("turn_end", ({ message }, place) => {
    // Any other reason is a tool call, an error or an interrupt. Pi 0 ends the run without waiting for this hook.
    const content = message.stopReason === "stop" && rules.stopped(place);
    const options = { deliverAs: "followUp", triggerTurn: true };
    if (content) pi.sendMessage({ customType: "rulecue", content, display: true }, options);
  });
  on("session_compact", async (_, place) => void (await rules.mark("reset", place)));
  on("session_tree", async (_, place) => void (await rules.mark("reset", place)));
  pi.on("session_shutdown", async () => rules.close());
}
