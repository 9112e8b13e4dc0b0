import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.Map;
import weka.classifiers.Classifier;
import weka.core.Instances;

/**
 * Serves bench/weka.js. Each line of input is a class name, a least time in seconds, a training file and a test file,
 * with tabs between. The answer is the mean seconds that a build took, and how many test rows it got right.
 */
public class Driver {
  private static final Map<String, Instances> FILES = new HashMap<>();

  private static Instances read(String path) throws Exception {
    if (!FILES.containsKey(path)) {
      try (BufferedReader reader = new BufferedReader(new FileReader(path))) {
        Instances data = new Instances(reader);
        data.setClassIndex(data.numAttributes() - 1);
        FILES.put(path, data);
      }
    }
    return FILES.get(path);
  }

  public static void main(String[] arguments) throws Exception {
    // BayesNet prints a notice on every build, which should not count against it.
    PrintStream errors = System.err;
    System.setErr(new PrintStream(OutputStream.nullOutputStream()));
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> error.printStackTrace(errors));
    System.out.println(weka.core.Version.VERSION + " on Java " + System.getProperty("java.version"));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      String[] fields = line.split("\t");
      Class<? extends Classifier> kind = Class.forName(fields[0]).asSubclass(Classifier.class);
      double atLeast = Double.parseDouble(fields[1]);
      Instances train = read(fields[2]);
      Instances test = read(fields[3]);
      Classifier model;
      double seconds = 0;
      int builds = 0;
      do {
        model = kind.getConstructor().newInstance();
        long start = System.nanoTime();
        model.buildClassifier(train);
        seconds += (System.nanoTime() - start) / 1e9;
        builds++;
      } while (seconds < atLeast);
      int correct = 0;
      for (int i = 0; i < test.numInstances(); i++) {
        if (model.classifyInstance(test.instance(i)) == test.instance(i).classValue()) correct++;
      }
      System.out.println(seconds / builds + "\t" + correct);
    }
  }
}
