// Decides which calls are forwarded to rulecue, and keeps the calls that a script makes until the script has ended.

const FILE_TOOLS = new Set(["read", "write", "edit", "patch", "apply_patch", "bash", "shell", "powershell"]);
// A tool with one of these arguments may be an MCP server's file tool. rulecue has the table.
const PATH_ARGUMENTS = ["path", "paths", "relative_path", "destination"];
// Once a script's result has grown by this much, the rules for the rest of its reads wait for a later call.
const SCRIPT_ROOM = 60_000;
// The text that sends the model back starts with this.
const SENT_BACK = "rulecue checked this turn's change";

const touchesFiles = ({ tool, args }) =>
  FILE_TOOLS.has(tool) || (tool.includes("_") && PATH_ARGUMENTS.some((name) => args?.[name]));

const textOf = (parts) => parts.map((part) => part.text ?? "").join("\n");

// Wraps a hook, so that an event of an unexpected shape cannot throw into the host.
const guarded =
  (hook) =>
  async (...given) => {
    try {
      return await hook(...given);
    } catch {}
  };

// `show(notice, isWarning)` tells the user. A call is { session, cwd, tool, call, args }, and has `script` if a
// script made it: the id of the call that runs the script.
function relay(host, show) {
  const bridge = connect(host);
  // By session: the user's latest prompt, whether the model was sent back since, the instruction files that the host
  // has loaded and, for a sub-agent, the main agent's session.
  const sessions = new Map();
  // By session and script: its calls that were held, and those that ran.
  const scripts = new Map();
  // The sessions that have made a call since their last stop, or whose sub-agents have.
  const working = new Set();
  const keyOf = (session, script) => `${session} ${script}`;

  async function send(event, message) {
    const answer = await bridge.send({ event, ...sessions.get(message.session), ...message });
    if (answer.notice) await guarded(show)(answer.notice, Boolean(answer.warning), message);
    return answer;
  }

  function remember(outcome, call) {
    const key = keyOf(call.session, call.script);
    if (!scripts.has(key)) scripts.set(key, { held: new Map(), ran: new Map() });
    // One hold is enough for a file, however many of the script's edits were for it.
    const target = (outcome === "held" && (call.args?.path ?? call.args?.relative_path)) || call.args;
    scripts.get(key)[outcome].set(JSON.stringify([call.tool, target]), call);
  }

  return {
    close: bridge.close,

    note(session, facts) {
      sessions.set(session, { ...sessions.get(session), ...facts });
    },

    // The user has sent a prompt. A session that this process has not met before may be one that was resumed.
    async prompted(place, facts) {
      const isKnown = sessions.has(place.session);
      this.note(place.session, { ...facts, sent_back: false });
      if (!isKnown) await send("start", place);
    },

    // A session has been created. One with a parent is a sub-agent's, whose writes belong to the main agent's turn.
    created(session, parent) {
      if (parent) this.note(session, { parent: sessions.get(parent)?.parent ?? parent });
    },

    // The model has ended its turn by itself. Returns the text to send it back with, if any. Neither host guards
    // against a loop, so this is counted here as well as by rulecue.
    stopped(place) {
      const facts = sessions.get(place.session);
      if (!working.delete(place.session) && !facts?.sent_back) return;
      const { denial, notice } = bridge.sendNow({ event: "stop", ...facts, ...place });
      if (notice) guarded(show)(notice, true, place);
      if (!denial || facts?.sent_back) return;
      this.note(place.session, { sent_back: true });
      return denial;
    },

    // A boundary or a reset. A script that never came to a result has nothing recorded, so its rules are still pending.
    mark(event, message) {
      for (const key of scripts.keys()) {
        if (event === "boundary" && key.startsWith(keyOf(message.session, ""))) scripts.delete(key);
      }
      return send(event, message);
    },

    // The text to deny the call with, if it is held. A script is told that much, and gets no rules.
    async before(call) {
      if (!touchesFiles(call)) return;
      working.add(sessions.get(call.session)?.parent ?? call.session);
      const { denial } = await send("before", { ...call, trial: Boolean(call.script) });
      if (denial && call.script) remember("held", call);
      return denial;
    },

    // The text to add to the call's result. A result that goes to a script is data, and is never changed.
    async after(call) {
      if (!touchesFiles(call)) return;
      if (!call.script) return (await send("after", call)).context;
      remember("ran", { ...call, output: "" });
    },

    // The text to add to a script's own result. The rules for its calls can reach the model only now, so this is
    // where they are asked for and recorded.
    async afterScript(session, script) {
      const calls = scripts.get(keyOf(session, script));
      if (!calls) return;
      scripts.delete(keyOf(session, script));
      const texts = new Set();
      for (const call of calls.held.values()) texts.add((await send("before", call)).denial);
      const joined = () => [...texts].filter(Boolean).join("\n\n");
      for (const call of calls.ran.values()) {
        if (joined().length < SCRIPT_ROOM) texts.add((await send("after", call)).context);
      }
      return joined();
    },
  };
}
