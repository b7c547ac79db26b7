public class OneArray180 {
    static Object garbage;

    public static void main(String[] args) {
        byte[] live = new byte[180 << 20];
        java.util.Arrays.fill(live, (byte) 42);
        for (int i = 0; i < 1000; i++) garbage = new byte[1 << 20];
        System.out.println(live[12345]);
    }
}
