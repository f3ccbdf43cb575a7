// Shapes writes RoiSet.zip with ImageJ, and prints the pixels that ImageJ counts in each ROI and their centre:
//
//	java -Djava.awt.headless=true -cp ij.jar Shapes.java > imagej.csv
import ij.gui.*;
import ij.io.RoiEncoder;
import java.awt.Point;
import java.awt.geom.*;
import java.io.*;
import java.util.zip.*;

public class Shapes {
    public static void main(String[] args) throws IOException {
        int[] x = {10, 70, 95, 50, 21}, y = {12, 5, 60, 41, 83};
        float[] fx = {10.3f, 70.8f, 95.1f, 50.6f, 21.2f}, fy = {12.7f, 5.2f, 60.4f, 41.9f, 83.3f};
        PolygonRoi spline = new PolygonRoi(x, y, 5, Roi.POLYGON);
        spline.setLocation(30, 30);
        spline.fitSpline();
        Roi placed = new Roi(40000, 3, 20, 10);
        placed.setPosition(2, 3, 4);
        Roi[] rois = {
            new Roi(5, 7, 30, 12), new Roi(5, 7, 60, 40, 24), new OvalRoi(11, 20, 61, 34),
            new PolygonRoi(x, y, 5, Roi.POLYGON), new PolygonRoi(fx, fy, 5, Roi.FREEROI), spline,
            new EllipseRoi(20, 70, 90, 30, 0.4), new RotatedRectRoi(20, 70, 90, 30, 21),
            new ShapeRoi(new Roi(10, 10, 80, 60)).not(new ShapeRoi(new OvalRoi(20, 20, 30, 30))),
            new ShapeRoi(new Area(new Ellipse2D.Double(8, 9, 70, 40))), placed,
        };
        String[] names = {
            "box", "rounded", "oval", "polygon", "sub-pixel", "spline", "ellipse", "turned", "holed", "curved", "Zelle ü",
        };
        try (ZipOutputStream zip = new ZipOutputStream(new FileOutputStream("RoiSet.zip"))) {
            for (int i = 0; i < rois.length; i++) {
                rois[i].setName(names[i]);
                zip.putNextEntry(new ZipEntry(i + ".roi"));
                zip.write(RoiEncoder.saveAsByteArray(rois[i]));
                Point[] inside = rois[i].getContainedPoints();
                double sumX = 0, sumY = 0;
                for (Point p : inside) {
                    sumX += p.x + 0.5;
                    sumY += p.y + 0.5;
                }
                System.out.printf("%s,%d,%.3f,%.3f%n", names[i], inside.length, sumX / inside.length, sumY / inside.length);
            }
        }
    }
}
