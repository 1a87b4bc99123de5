// Each expected text is what OpenJDK 17 gives for the same code.
import { expect, test } from 'vitest';
import { javaResult } from './support/scripts.js';

const packages = `java.io java.math java.net java.nio.file java.util java.util.regex java.util.zip javax.xml.parsers
  javax.xml.transform javax.xml.transform.dom javax.xml.transform.stream javax.xml.xpath org.w3c.dom org.xml.sax`;

test.each([
  [
    'lines end in any way',
    String.raw`BufferedReader r = new BufferedReader(new StringReader("a\r\nb\rc\n\nd\r")); String s = ""; for (String l;
    (l = r.readLine()) != null;) s += "[" + l + "]"; return s;`,
    '[a][b][c][][d]',
  ],
  [
    'a reader gives characters',
    String.raw`Reader r = new InputStreamReader(new ByteArrayInputStream("é€x".getBytes("UTF-8")), "UTF-8");
    char[] c = new char[5]; return r.read() + " " + r.read(c) + new String(c, 0, 2) + r.read();`,
    '233 2€x-1',
  ],
  [
    'a writer has one byte order mark',
    String.raw`ByteArrayOutputStream o = new ByteArrayOutputStream(); Writer w = new OutputStreamWriter(o, "UTF-16");
    w.write("a"); w.write(233); w.close(); return Arrays.toString(o.toByteArray());`,
    '[-2, -1, 0, 97, 0, -23]',
  ],
  [
    'PrintWriter',
    String.raw`StringWriter s = new StringWriter(); PrintWriter p = new PrintWriter(s); p.print(1); p.print('c');
    p.print(1.5); p.print(true); p.printf("%03d", 7); p.append("!").append('?'); p.flush(); return s;`,
    '1c1.5true007!?',
  ],
  [
    'gzip',
    String.raw`ByteArrayOutputStream o = new ByteArrayOutputStream(); OutputStream z = new GZIPOutputStream(o);
    z.write("abc".getBytes()); z.close();
    return new String(new GZIPInputStream(new ByteArrayInputStream(o.toByteArray())).readAllBytes());`,
    'abc',
  ],
  [
    'Scanner',
    String.raw`Scanner s = new Scanner(" 12 ab\nrest\n"); return s.nextInt() + s.next() + "[" + s.nextLine() + "]" +
    s.nextLine() + s.hasNext() + new Scanner("a,,b").useDelimiter(",").next() +
    new Scanner("x y\n").useDelimiter("\\Z").next() + new Scanner("p\nq").useDelimiter("\\A").next();`,
    '12ab[]restfalseax yp\nq',
  ],
  [
    'Files',
    String.raw`Path p = Files.createTempFile("t", ".txt"); Files.write(p, Arrays.asList("a", "é"));
    Files.write(p, "c".getBytes(), StandardOpenOption.APPEND); String s = Files.readAllLines(p) + " " +
    Files.size(p); try { Files.createFile(p); } catch (FileAlreadyExistsException e) { s += " exists";
    } Files.delete(p); return s + Files.notExists(p) +
    Paths.get("/a/b").relativize(Paths.get("/a/c/../d").normalize());`,
    '[a, é, c] 6 existstrue../d',
  ],
  [
    'Properties',
    String.raw`Properties p = new Properties(); p.load(new StringReader("# note\na = 1\\\n  2\nb:\\u00e9"));
    return p.getProperty("a") + p.getProperty("b") + p.getProperty("c", "-") + new TreeSet(p.stringPropertyNames());`,
    '12é-[a, b]',
  ],
  [
    'URL and URI',
    String.raw`URL u = new URL("HTTP://me@Example.org:81/a%20b/c?x=1+2#f"); URI i = u.toURI(); return u.getProtocol() +
    u.getHost() + u.getPort() + u.getFile() + u.getRef() + u.getUserInfo() + " " + i.getPath() + i.getQuery() +
    new URI("a/b").getScheme() + new URL(new URL("http://h/a/b"), "../c");`,
    'httpExample.org81/a%20b/c?x=1+2fme /a b/cx=1+2nullhttp://h/c',
  ],
  [
    'bad addresses',
    String.raw`String s = ""; try { new URL("example.org"); } catch (MalformedURLException e) { s += e.getMessage();
    } try { new URI("a b"); } catch (URISyntaxException e) { s += "!"; } return s;`,
    'no protocol: example.org!',
  ],
  [
    'DOM',
    String.raw`
    Document d = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new InputSource(new StringReader("<r z='1' a='&amp;'><i>x<![CDATA[<]]></i><!--c--><i/></r>")));
    Element r = d.getDocumentElement(); NodeList l = r.getElementsByTagName("i");
    return r.getAttributes().item(0).getNodeName() + r.getAttribute("a") + r.getAttribute("no") + l.getLength() +
    l.item(0).getTextContent() + l.item(0).getNextSibling().getNodeType() + l.item(1).getFirstChild() + r;`,
    'a&2x<8null[r: null]',
  ],
  [
    'namespaces',
    String.raw`DocumentBuilderFactory f = DocumentBuilderFactory.newInstance(); f.setNamespaceAware(true);
    Document d = f.newDocumentBuilder().parse(new ByteArrayInputStream("<?xml version='1.0' encoding='ISO-8859-1'?><p:r xmlns:p='u' xmlns='v'><i>é</i></p:r>".getBytes("ISO-8859-1")));
    Node i = d.getElementsByTagNameNS("v", "i").item(0); return d.getFirstChild().getLocalName() +
    d.getFirstChild().getNamespaceURI() + i.getTextContent() + i.getPrefix();`,
    'ruénull',
  ],
  [
    'XPath follows changes',
    String.raw`
    Document d = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new InputSource(new StringReader("<r><i n='1'>a</i><i n='2'>b</i></r>")));
    XPath x = XPathFactory.newInstance().newXPath(); Node first = (Node) x.evaluate("//i", d, XPathConstants.NODE);
    String s = x.evaluate("/r/i[@n=2]", d) + x.compile("@n").evaluate(first);
    d.getDocumentElement().removeChild(first); return s + x.evaluate("sum(//@n)", d, XPathConstants.NUMBER) +
    ((NodeList) x.evaluate("//i", d, XPathConstants.NODESET)).getLength();`,
    'b12.01',
  ],
  [
    'a Transformer writes a tree',
    String.raw`Document d = DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument();
    Element r = d.createElement("r"); d.appendChild(r); r.setAttribute("q", "\"<");
    r.appendChild(d.createElement("i")).setTextContent("é&"); r.appendChild(d.createElement("e"));
    Transformer t = TransformerFactory.newInstance().newTransformer(); StringWriter w = new StringWriter();
    t.transform(new DOMSource(d), new StreamResult(w)); t.setOutputProperty(OutputKeys.INDENT, "yes");
    t.setOutputProperty(OutputKeys.ENCODING, "US-ASCII"); t.transform(new DOMSource(r), new StreamResult(w));
    return w;`,
    '<?xml version="1.0" encoding="UTF-8" standalone="no"?><r q="&quot;&lt;"><i>é&amp;</i><e/></r><?xml version="1.0" encoding="US-ASCII"?><r q="&quot;&lt;">\n    <i>&#233;&amp;</i>\n    <e/>\n</r>\n',
  ],
  [
    'a program',
    String.raw`Process p = new ProcessBuilder("sh", "-c", "echo out; exit 3").start();
    return new BufferedReader(new InputStreamReader(p.getInputStream())).readLine() + p.waitFor() +
    Runtime.getRuntime().exec("true").waitFor();`,
    'out30',
  ],
  [
    'collections',
    String.raw`List l = new ArrayList(Arrays.asList(1, 2, 3, 4, 5)); Collections.shuffle(l, new Random(1));
    TreeMap m = new TreeMap(); m.put(10, "a"); m.put(20, "b"); Queue q = new LinkedList(l); return l + " " +
    m.floorKey(15) + m.ceilingEntry(15) + m.floorKey(5) + q.remove() + q.element() + Objects.hash("a", 1);`,
    '[3, 4, 2, 5, 1] 1020=bnull343969',
  ],
  [
    'big numbers',
    String.raw`BigInteger n = new BigInteger("-129"); return Arrays.toString(n.toByteArray()) + n.bitLength() +
    n.modPow(BigInteger.valueOf(77), BigInteger.valueOf(1009)) +
    Arrays.toString(new BigDecimal("7.50").divideAndRemainder(new BigDecimal("2"))) +
    new BigDecimal("4.00").intValueExact();`,
    '[-1, 127]8805[3.00, 1.50]4',
  ],
  [
    'overflow',
    String.raw`try { return Math.multiplyExact(65536, 65536); } catch (ArithmeticException e) { return e.getMessage() +
    Math.addExact(2147483647L, 1L) + Integer.bitCount(-1); }`,
    'integer overflow214748364832',
  ],
  [
    'the places of groups',
    String.raw`Matcher m = Pattern.compile("(a)(x)?(b+)").matcher("zabb ab"); m.find(); String s = "" + m.start(3) +
    m.end(3) + m.start(2); m.reset("ab").matches(); return s + m.start(3) +
    "Hello".regionMatches(true, 1, "ELL", 0, 3);`,
    '24-11true',
  ],
  [
    'rolling a Calendar',
    String.raw`Calendar c = new GregorianCalendar(2024, 0, 31, 23, 0); c.roll(Calendar.MONTH, -11); c.roll(Calendar.DATE, 1);
    c.roll(Calendar.HOUR_OF_DAY, true);
    return new java.text.SimpleDateFormat("yyyy-MM-dd HH").format(c.getTime()) +
    java.util.concurrent.TimeUnit.MILLISECONDS.toHours(7300000);`,
    '2024-02-01 002',
  ],
])('%s', async (_, body, expected) => {
  expect(await javaResult(body, { packages })).toBe(expected);
});
