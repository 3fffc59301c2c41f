import { spawn, spawnSync } from "node:child_process";
import { parse } from "node:path";

// Longer than the child's own deadline, so that a child that can still give up in good order does.
const DEADLINE_MS = 6500;
const MAX_FAILURES = 2;
const REST_MS = 60_000;

// Keeps one `rulecue` child and asks it one line of JSON at a time. No failure here reaches the host:
// the answer is then {}, and the call goes on.
function connect(host) {
  let child = null;
  let queue = Promise.resolve();
  let failures = 0;
  let restUntil = 0;

  const words = ["hook", host, "--lines"];
  // Started from PATH in a folder that no project supplies, since Windows looks in the working folder first.
  const options = () => ({
    cwd: parse(process.cwd()).root,
    env: process.env,
    stdio: ["pipe", "pipe", "ignore"],
    windowsHide: true,
  });

  function start() {
    const started = spawn("rulecue", words, options());
    const link = { process: started, settle: () => {} };
    const ended = () => {
      if (child === link) child = null;
      link.settle("ended");
    };
    let text = "";
    started.on("error", ended).on("close", ended);
    started.stdin.on("error", ended);
    started.stdout.on("error", ended).on("data", (chunk) => {
      text += chunk;
      if (!text.endsWith("\n")) return;
      const line = text;
      text = "";
      try {
        link.settle(Object(JSON.parse(line)));
      } catch {
        link.settle("broken");
      }
    });
    // An idle child must not keep the host from exiting. It ends when its input closes.
    for (const handle of [started, started.stdin, started.stdout]) handle.unref?.();
    return link;
  }

  function close() {
    const link = child;
    child = null;
    try {
      link?.process.stdin.end();
    } catch {}
  }

  async function exchange(line) {
    const link = (child ??= start());
    let timer;
    const answer = await new Promise((resolve) => {
      link.settle = resolve;
      timer = setTimeout(resolve, DEADLINE_MS, "late");
      link.process.stdin.write(line);
    }).finally(() => clearTimeout(timer));
    if (typeof answer === "string") {
      close();
      link.process.kill("SIGKILL");
    }
    return answer;
  }

  async function ask(line, mustArrive) {
    if (performance.now() < restUntil && !mustArrive) return {};
    const [reused, asked] = [child !== null, performance.now()];
    let answer = await exchange(line);
    // A child may have died while it was idle.
    if (answer === "ended" && reused && performance.now() - asked < 1000) answer = await exchange(line);
    failures = typeof answer === "string" ? failures + 1 : 0;
    // Only slow failures are worth avoiding. A missing command fails at once.
    if (failures >= MAX_FAILURES && performance.now() - asked > 1000) restUntil = performance.now() + REST_MS;
    return typeof answer === "string" ? {} : answer;
  }

  return {
    close,
    send(message) {
      const line = JSON.stringify(message) + "\n";
      return (queue = queue.then(() => ask(line, message.event === "reset")).catch(() => ({})));
    },
    // For an event at which the host does not wait for a promise. It starts a process of its own.
    sendNow(message) {
      if (performance.now() < restUntil) return {};
      try {
        const input = JSON.stringify(message) + "\n";
        return Object(JSON.parse(spawnSync("rulecue", words, { ...options(), input, timeout: DEADLINE_MS }).stdout));
      } catch {
        return {};
      }
    },
  };
}
