// Loaded into a program that `profscope record` runs. Node.js writes no profile when Ctrl-C ends it, but it does when the
// program sends itself the signal. So this catches the signal and sends it again.

const { isMainThread, Worker, workerData } = require("node:worker_threads");

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM"];
/** The name of the event with which the watcher asks the main thread to end. */
const STUCK = "profscope:stuck";
const POLL_MILLISECONDS = 200;

function catchSignals() {
  for (const signal of SIGNALS) process.once(signal, raiseUnlessHandled);
  process.once(STUCK, () => {
    process.off("SIGINT", raiseUnlessHandled);
    raiseUnlessHandled("SIGINT");
  });
  new Worker(__filename, { execArgv: [], workerData: STUCK }).unref();
}

/**
 * A program that handles the signal decides for itself when to end.
 * @param {NodeJS.Signals} signal
 */
function raiseUnlessHandled(signal) {
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

/**
 * A handler never runs while the main thread is in a long loop, and only the inspector can break into that. The tool creates
 * the file when it gets a signal.
 */
function watchForInterruption() {
  const mark = require("node:path").join(__dirname, "interrupted");
  const timer = setInterval(() => {
    if (!require("node:fs").existsSync(mark)) return;
    clearInterval(timer);
    const session = new (require("node:inspector").Session)();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: `process.emit("${STUCK}")` }, () => session.disconnect());
  }, POLL_MILLISECONDS);
}

if (isMainThread) catchSignals();
else if (workerData === STUCK) watchForInterruption();
