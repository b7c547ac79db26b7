import java.math.BigInteger;
import java.util.Scanner;

public class BigCounts {
    static final BigInteger MOD = BigInteger.valueOf(998244353);

    static BigInteger choose(int n, int k) {
        BigInteger result = BigInteger.ONE;
        for (int i = 1; i <= k; i++) {
            result = result.multiply(BigInteger.valueOf(n - i + 1)).divide(BigInteger.valueOf(i));
        }
        return result;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        StringBuilder out = new StringBuilder();
        for (int t = in.nextInt(); t > 0; t--) {
            int n = in.nextInt();
            BigInteger first = BigInteger.ZERO;
            BigInteger second = BigInteger.ZERO;
            for (int cards = 2; cards <= n; cards += 2) {
                first = choose(cards - 1, cards / 2).add(second);
                second = choose(cards, cards / 2).subtract(first).subtract(BigInteger.ONE);
            }
            out.append(first.mod(MOD)).append(' ').append(second.mod(MOD)).append(" 1\n");
        }
        System.out.print(out);
    }
}
