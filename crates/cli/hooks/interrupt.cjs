// Loaded into a program that `profscope record` runs. Node.js writes no profile when Ctrl-C ends it, but it does when the
// program sends itself the signal. So this catches the signal and sends it again.

const { isMainThread, Worker, workerData } = require("node:worker_threads");

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM"];
/** The name of the event with which the watcher tells the main thread of a signal that it has not yet handled. */
const STUCK = "profscope:stuck";
const POLL_MILLISECONDS = 200;

function catchSignals() {
  const handled = new Int32Array(new SharedArrayBuffer(4));
  /** @param {NodeJS.Signals} signal */
  function handle(signal) {
    Atomics.store(handled, 0, 1);
    process.off(signal, handle);
    // A program that handles the signal decides for itself when to end.
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  }
  for (const signal of SIGNALS) process.on(signal, handle);
  process.once(STUCK, handle);
  new Worker(__filename, { execArgv: [], workerData: { [STUCK]: handled } }).unref();
}

/**
 * A handler never runs while the main thread is in a long loop, and only the inspector can break into that. When the tool
 * gets a signal, it writes the signal's name to the file.
 * @param {Int32Array} handled Its number is 1 once the main thread has seen a signal.
 */
function watchForInterruption(handled) {
  const fs = require("node:fs");
  const mark = require("node:path").join(__dirname, "interrupted");
  let signal = "";
  const timer = setInterval(() => {
    // The main thread gets the time until the next look.
    if (!signal) return void (signal = fs.existsSync(mark) ? fs.readFileSync(mark, "utf8") : "");
    clearInterval(timer);
    if (Atomics.load(handled, 0) === 1) return;
    const session = new (require("node:inspector").Session)();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: `process.emit("${STUCK}", "${signal}")` }, () =>
      session.disconnect(),
    );
  }, POLL_MILLISECONDS);
}

if (isMainThread) catchSignals();
else if (workerData?.[STUCK]) watchForInterruption(workerData[STUCK]);
