public class ManyArrays180 {
    public static void main(String[] args) {
        int[][] live = new int[180 << 8][];
        // Each array is replaced a few times, so the garbage is old by the time it dies.
        for (int round = 0; round < 3; round++)
            for (int i = 0; i < live.length; i++) live[i] = new int[1020];
        System.out.println(42 + live[5][5]);
    }
}
