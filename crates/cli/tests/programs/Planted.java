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
        for (int block = 0; block < 100_000; block++) kept = new byte[4096];
    }

    public static void main(String[] arguments) {
        hoard();
        planted();
        System.out.println("ready");
    }
}
