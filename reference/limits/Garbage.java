public class Garbage {
    static Object garbage;

    public static void main(String[] args) {
        for (int i = 0; i < 40; i++) garbage = new byte[50 << 20];
        for (int i = 0; i < 20000000; i++) garbage = new long[8];
        System.out.println(42);
    }
}
