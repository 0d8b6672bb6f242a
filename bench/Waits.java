import java.util.ArrayList;
import java.util.concurrent.locks.LockSupport;

/** Sixteen threads that park, sleep and queue for a monitor, at many depths, until they have waited as often as asked. */
public class Waits {
    private static final int THREADS = 16;
    private static final Object LEDGER = new Object();
    private static volatile long sum;

    private static void pause(int depth, int turn) throws InterruptedException {
        if (depth > 0) {
            pause(depth - 1, turn);
        } else if (turn % 50 == 0) {
            Thread.sleep(1);
        } else if (turn % 50 == 1) {
            synchronized (LEDGER) {
                LockSupport.parkNanos(20_000);
            }
        } else {
            LockSupport.parkNanos(20_000);
        }
    }

    private static void serve(int turns) {
        try {
            for (int turn = 0; turn < turns; turn++) {
                sum += Integer.toString(turn).hashCode();
                pause(turn % 23, turn);
            }
        } catch (InterruptedException stop) {
            Thread.currentThread().interrupt();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        int turns = Integer.parseInt(arguments[0]) / THREADS;
        var workers = new ArrayList<Thread>();
        for (int number = 1; number <= THREADS; number++) {
            workers.add(new Thread(() -> serve(turns), "worker-" + number));
        }
        workers.forEach(Thread::start);
        for (Thread worker : workers) {
            worker.join();
        }
    }
}
