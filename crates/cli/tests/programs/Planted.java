/** Spends its time in `planted`, and its memory in `hoard`. */
public class Planted {
    static volatile long sum;
    static volatile byte[] kept;

    static void planted() {
        long end = System.nanoTime() + 1_500_000_000L;
        while (System.nanoTime() < end) {
            for (int round = 0; round < 100_000; round++) sum += round;
        }
    }

    static void hoard() {
        // Flight Recorder samples allocations by the clock, so a short burst may be missed.
        long end = System.nanoTime() + 600_000_000L;
        while (System.nanoTime() < end) kept = new byte[4096];
    }

    public static void main(String[] arguments) {
        hoard();
        planted();
        System.out.println("ready");
    }
}
