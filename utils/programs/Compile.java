import java.time.LocalDate;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Touches much of the class library, so that under -Xcomp the JVM spends its time compiling. */
class Compile {
  public static void main(String[] arguments) {
    Pattern weekend = Pattern.compile("^S(at|un)");
    Map<String, Long> days =
        IntStream.range(0, 5000)
            .mapToObj(LocalDate::ofEpochDay)
            .map(day -> String.format("%ta %tb", day, day))
            .filter(weekend.asPredicate())
            .collect(Collectors.groupingBy(name -> name, TreeMap::new, Collectors.counting()));
    System.out.println(days.size() + " kinds of weekend day");
  }
}
