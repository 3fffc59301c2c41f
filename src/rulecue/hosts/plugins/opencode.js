const TOOLS = new Set(["read", "write", "edit", "apply_patch", "bash"]);

export default async function rulecue(context) {
  const bridge = connect("opencode");
  const reported = new Set();

  async function forward(event, session, build = () => ({})) {
    const answer = await bridge.send(() => {
      const more = build();
      return more && { event, session: session(), cwd: context.directory, ...more };
    });
    try {
      if (answer.notice) {
        context.client.tui.showToast({ body: { message: answer.notice, variant: "warning" } }).catch(() => {});
      }
    } catch {}
    return answer;
  }

  const call = (input, args) => TOOLS.has(input.tool) && { tool: input.tool, call: input.callID, args };

  // The calls among these parts whose results were pruned, each reported once.
  function pruned(parts) {
    const fresh = parts.filter((part) => part?.state?.time?.compacted && !reported.has(part.id ?? part.callID));
    for (const part of fresh) reported.add(part.id ?? part.callID);
    return fresh.map((part) => part.callID);
  }

  return {
    "tool.execute.before": async (input, output) => {
      const answer = await forward("before", () => input.sessionID, () => call(input, output.args));
      if (answer.denial) throw new Error(answer.denial);
    },
    "tool.execute.after": async (input, output) => {
      const answer = await forward("after", () => input.sessionID, () => {
        const details = typeof output.output === "string" && call(input, input.args);
        return details && { ...details, output: output.output };
      });
      if (answer.context) output.output += "\n\n" + answer.context;
    },
    "experimental.chat.messages.transform": async (_, output) => {
      await forward("boundary", () => output.messages[0].info.sessionID, () => ({
        dropped: pruned(output.messages.flatMap((message) => message.parts ?? [])),
      }));
    },
    event: async (input) => {
      const { type, properties } = input?.event ?? {};
      if (type === "session.compacted" || type === "message.removed") {
        await forward("reset", () => properties.sessionID);
      } else if (type === "message.part.updated") {
        await forward("reset", () => properties.part.sessionID ?? properties.sessionID, () => {
          const dropped = pruned([properties.part]);
          return dropped.length > 0 && { dropped };
        });
      }
    },
    dispose: async () => bridge.close(),
  };
}
