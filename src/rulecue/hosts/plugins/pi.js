const TOOLS = new Set(["read", "write", "edit", "bash"]);

export default function rulecue(pi) {
  const bridge = connect("pi");

  async function forward(event, context, build = () => ({})) {
    const answer = await bridge.send(() => {
      const more = build();
      return more && { event, session: context.sessionManager.getSessionId(), cwd: context.cwd, ...more };
    });
    try {
      if (answer.notice) context.ui.notify(answer.notice, "warning");
    } catch {}
    return answer;
  }

  const call = (event) => TOOLS.has(event.toolName) && { tool: event.toolName, call: event.toolCallId, args: event.input };

  pi.on("tool_call", async (event, context) => {
    const answer = await forward("before", context, () => call(event));
    if (answer.denial) return { block: true, reason: answer.denial };
  });
  pi.on("tool_result", async (event, context) => {
    const answer = await forward("after", context, () => {
      const details = call(event);
      return details && { ...details, failed: event.isError, output: event.content.map((part) => part.text).join("\n") };
    });
    if (answer.context) return { content: [...event.content, { type: "text", text: answer.context }] };
  });
  pi.on("context", async (_, context) => void (await forward("boundary", context)));
  for (const name of ["session_compact", "session_tree"]) {
    pi.on(name, async (_, context) => void (await forward("reset", context)));
  }
  pi.on("session_shutdown", async () => bridge.close());
}
