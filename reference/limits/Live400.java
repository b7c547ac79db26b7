public class Live400 {
    public static void main(String[] args) {
        byte[][] live = new byte[400][1 << 20];
        System.out.println(42 + live[5][5]);
    }
}
